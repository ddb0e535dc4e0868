/* Reads the attributes of a run, and compares its settings with those of a command. */
#include "io/decimal.h"
#include "io/run_reader.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { DIFFERENCES_BYTES = 1024 };

static void put_numbers(char *text, const double *numbers, int count)
{
    *text = 0;
    for (int i = 0; i < count; i++)
        text = vf_put_real(i ? stpcpy(text, ", ") : text, numbers[i]);
    *text = 0;
}

/* A missing attribute gives an empty text. */
static void read_as_text(hid_t group, const char *name, char text[PATH_MAX])
{
    double numbers[3];
    if (vf_hdf5_text(group, name, text, PATH_MAX))
        return;
    int count = 3;
    while (count > 0 && !vf_hdf5_numbers(group, name, count, numbers))
        count--;
    put_numbers(text, numbers, count);
}

typedef struct {
    void (*visit)(void *state, const char *name, const char *value);
    void *state;
} attribute_visitor;

static herr_t visit_attribute(hid_t group, const char *name, const H5A_info_t *about, void *visitor)
{
    (void)about;
    char text[PATH_MAX];
    read_as_text(group, name, text);
    const attribute_visitor *listener = visitor;
    listener->visit(listener->state, name, text);
    return 0;
}

vf_status vf_run_list_attributes(const vf_run *run, const char *group,
                                 void (*visit)(void *state, const char *name, const char *value),
                                 void *state)
{
    if (H5Aiterate_by_name(run->file, group, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_attribute,
                           &(attribute_visitor){visit, state}, H5P_DEFAULT) < 0)
        return vf_hdf5_fail(VF_ERROR_INPUT, run->path);
    return VF_OK;
}

typedef struct {
    const vf_run_header *header;
    char differences[DIFFERENCES_BYTES];
} comparison;

/* A file may have moved; whether it still gives the same results is checked apart. */
static bool may_differ(const vf_setting *now, const char *before)
{
    return strcmp(now->name, "inputs") == 0 || strcmp(now->name, "last_input") == 0 ||
           strcmp(now->name, "first_input") == 0 || strcmp(now->name, "sample") == 0 ||
           (now->text && *before && strpbrk(now->text, "./") && access(now->text, F_OK) == 0);
}

static void compare(comparison *found, hid_t group, const vf_setting *setting)
{
    char before[PATH_MAX], now[PATH_MAX];
    read_as_text(group, setting->name, before);
    if (setting->text)
        (void)snprintf(now, sizeof now, "%s", setting->text);
    else
        put_numbers(now, setting->numbers, setting->count);
    if (strcmp(before, now) == 0 || may_differ(setting, before))
        return;
    const size_t used = strlen(found->differences);
    (void)snprintf(found->differences + used, DIFFERENCES_BYTES - used,
                   "%s%s was %.200s and is now %.200s", used ? "; " : "", setting->name,
                   *before ? before : "not given", *now ? now : "not given");
}

static herr_t compare_if_dropped(hid_t group, const char *name, const H5A_info_t *about,
                                 void *state)
{
    (void)about;
    const vf_run_header *header = ((comparison *)state)->header;
    for (int i = 0; i < header->setting_count; i++)
        if (strcmp(header->settings[i].name, name) == 0)
            return 0;
    compare(state, group, &(vf_setting){.name = name});
    return 0;
}

vf_status vf_run_compare_settings(const vf_run *run, const vf_run_header *header)
{
    comparison found = {.header = header};
    vf_setting grid[VF_GRID_SETTINGS];
    vf_run_grid_settings(header, grid);
    for (int i = 0; i < VF_GRID_SETTINGS; i++)
        compare(&found, run->file, &grid[i]);
    const hid_t group = H5Gopen2(run->file, "settings", H5P_DEFAULT);
    for (int i = 0; i < header->setting_count; i++)
        compare(&found, group, &header->settings[i]);
    H5Aiterate2(group, H5_INDEX_NAME, H5_ITER_INC, NULL, compare_if_dropped, &found);
    vf_hdf5_release(group);
    return *found.differences ? vf_fail(VF_ERROR_INPUT, "%s", found.differences) : VF_OK;
}

vf_input_stamps vf_run_input_stamps(const vf_run *run)
{
    int64_t numbers[3] = {0};
    double stored[3];
    const bool found = vf_hdf5_numbers(run->file, VF_STAMPS_ATTRIBUTE, 3, stored);
    for (int i = 0; found && i < 3; i++)
        numbers[i] = stored[i] > 0 && stored[i] < 0x1p62 ? (int64_t)stored[i] : 0;
    return (vf_input_stamps){numbers[0], numbers[1], numbers[2]};
}
