/* The files that hold an input's frames, and where the frames' times come from. */
#include "io/file_list.h"

#include "io/file_names.h"
#include "io/ranks.h"
#include "io/source.h"
#include "io/try.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static vf_status reserve(vf_file_list *list, int count)
{
    if (count <= list->capacity)
        return VF_OK;
    const int capacity = count + list->capacity / 2;
    const char **paths = reallocarray(list->paths, (size_t)capacity, sizeof *paths);
    list->paths = paths ? paths : list->paths;
    struct vf_listed_file *files = reallocarray(list->files, (size_t)capacity, sizeof *files);
    list->files = files ? files : list->files;
    if (!paths || !files)
        return vf_out_of_memory();
    list->capacity = capacity;
    return VF_OK;
}

vf_status vf_file_list_open(const char *const *paths, int count, vf_file_list *list)
{
    *list = (vf_file_list){0};
    if (count < 1)
        return vf_fail(VF_ERROR_INPUT, "there is no file to read");
    TRY(reserve(list, count));
    memcpy(list->paths, paths, (size_t)count * sizeof *paths);
    list->count = list->borrowed = vf_drop_companion_files(list->paths, count);
    vf_sort_naturally(list->paths, list->count);
    return VF_OK;
}

void vf_file_list_close(vf_file_list *list)
{
    while (list->count > list->borrowed)
        free((char *)list->paths[--list->count]);
    free(list->paths);
    free(list->files);
}

static int64_t frames_in(const vf_file_list *list, int file)
{
    const int64_t end = file + 1 < list->count ? list->files[file + 1].first_frame : list->frames;
    return end - list->files[file].first_frame;
}

static double time_in_name(const vf_file_list *list, int file)
{
    return vf_number_in_name(list->paths[file], list->time_number);
}

/* Why a file's times cannot come from `origin`, given the file before it, or NULL if they can. */
static const char *objection(const vf_file_list *list, vf_time_origin origin, int file)
{
    const double first = list->files[file].first_time;
    if (origin == VF_TIME_STORED && isnan(first))
        return "it stores no time";
    /* A "timestep" that is alike in all files is the size of a step, not a time. */
    if (origin == VF_TIME_STORED && file > 0 && first == list->files[file - 1].first_time)
        return "it stores the same time as the file before it";
    if (origin != VF_TIME_IN_NAME)
        return NULL;
    if (frames_in(list, file) != 1)
        return "it holds several frames";
    /* Of a lone file, nothing shows that a number in the name of its folder counts frames. */
    const char *name = list->count == 1 ? basename(list->paths[file]) : list->paths[file];
    if (!isfinite(vf_number_in_name(name, list->time_number)))
        return "its name has no number";
    if (file > 0 && !(time_in_name(list, file) > time_in_name(list, file - 1)))
        return "the number in its name does not rise";
    return NULL;
}

static vf_status check_times(const vf_file_list *list, vf_time_origin origin, int first_file)
{
    for (int file = first_file; file < list->count; file++) {
        const char *reason = objection(list, origin, file);
        if (reason)
            return vf_fail(VF_ERROR_INPUT,
                           "%s: times come from the %s, but %s; give --times, or another "
                           "--time-from",
                           list->paths[file], vf_time_origin_name(origin), reason);
    }
    return VF_OK;
}

static vf_status choose_time_origin(vf_file_list *list, vf_time_origin wanted)
{
    list->time_number = vf_last_differing_number(list->paths[0], list->paths[list->count - 1]);
    list->time_origin = wanted ? wanted : VF_TIME_STORED;
    while (!wanted && check_times(list, list->time_origin, 0) != VF_OK)
        list->time_origin++;
    if (list->time_origin != VF_TIME_IN_NAME)
        list->time_number = 0;
    return check_times(list, list->time_origin, 0);
}

static vf_status take_facts(vf_file_list *list, int file, vf_file_facts facts)
{
    list->files[file] = (struct vf_listed_file){list->frames, facts.first_time};
    list->frames += facts.frames;
    if (list->frames > INT32_MAX)
        return vf_fail(VF_ERROR_INPUT, "%" PRId64 " frames are more than a run can hold",
                       list->frames);
    return VF_OK;
}

/* `facts` has room for `share` files of each rank, and then for those of this one. */
static vf_status survey_shares(vf_file_list *list, int share, vf_file_facts *facts)
{
    const vf_exchange *exchange = list->exchange;
    vf_file_facts *mine = facts + share * exchange->size;
    const int first = share * exchange->rank;
    vf_status status = VF_OK;
    for (int at = 0; status == VF_OK && at < share && first + at < list->count; at++)
        status = list->survey(list->reader, list->paths[first + at], &mine[at]);
    TRY(vf_agree(exchange, status));
    TRY(exchange->gather(exchange->state, mine, (size_t)share * sizeof *mine, facts));
    for (int file = 0; file < list->count; file++)
        TRY(take_facts(list, file, facts[file]));
    return VF_OK;
}

vf_status vf_file_list_survey(vf_file_list *list, const vf_exchange *exchange,
                              vf_file_surveyor *survey, void *reader, vf_time_origin wanted)
{
    list->exchange = exchange;
    list->survey = survey;
    list->reader = reader;
    const int share = (list->count + exchange->size - 1) / exchange->size;
    vf_file_facts *facts = calloc((size_t)share * (exchange->size + 1), sizeof *facts);
    vf_status status = vf_agree(exchange, facts ? VF_OK : vf_out_of_memory());
    if (facts && status == VF_OK)
        status = survey_shares(list, share, facts);
    free(facts);
    TRY(status);
    return choose_time_origin(list, wanted);
}

/* Every rank must be able to read the file. If it still grows, they go by what the first saw. */
static vf_status survey_added(vf_file_list *list)
{
    const int file = list->count - 1;
    union {
        vf_file_facts facts;
        int64_t words[2];
    } found = {0};
    TRY(vf_agree(list->exchange, list->survey(list->reader, list->paths[file], &found.facts)));
    if (list->exchange->rank != 0)
        memset(&found, 0, sizeof found);
    TRY(vf_sum_over_ranks(list->exchange, found.words, 2, NULL));
    TRY(take_facts(list, file, found.facts));
    return check_times(list, list->time_origin, file);
}

vf_status vf_file_list_add(vf_file_list *list, const char *path)
{
    char *copy = strdup(path);
    vf_status status =
        vf_agree(list->exchange, copy ? reserve(list, list->count + 1) : vf_out_of_memory());
    if (!copy || status != VF_OK) {
        free(copy);
        return status;
    }
    list->files[list->count].first_frame = list->frames;
    list->paths[list->count++] = copy;
    status = survey_added(list);
    if (status != VF_OK)
        vf_file_list_drop_last(list);
    return status;
}

void vf_file_list_drop_last(vf_file_list *list)
{
    free((char *)list->paths[--list->count]);
    list->frames = list->files[list->count].first_frame;
}

static int file_of(const vf_file_list *list, int64_t frame)
{
    int low = 0;
    for (int high = list->count; high - low > 1;) {
        const int middle = low + (high - low) / 2;
        *(list->files[middle].first_frame <= frame ? &low : &high) = middle;
    }
    return low;
}

vf_file_place vf_file_list_find(const vf_file_list *list, int64_t frame)
{
    const int file = file_of(list, frame);
    return (vf_file_place){list->paths[file], frame - list->files[file].first_frame,
                           frames_in(list, file)};
}

double vf_file_list_time(const vf_file_list *list, int64_t frame, double stored)
{
    if (list->time_origin == VF_TIME_IN_NAME)
        return time_in_name(list, file_of(list, frame));
    return list->time_origin == VF_TIME_STORED ? stored : (double)frame;
}
