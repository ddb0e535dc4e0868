/* Finds the field's dataset in an HDF5 file, or the datasets that each hold one frame. */
#include "io/fields/frames.h"
#include "io/fields/hdf5_source.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define TIME_WORDS                                                                                 \
    "?(*[!a-z])@(t|time|timestep|step|frame|it|iter|iteration|cycle|snap|snapshot)*([-_ =/.])"

typedef struct {
    vf_source *source;
    char pattern[2 * VF_NAME_BYTES];
    vf_frame_list fitting;
    vf_status status;
} dataset_search;

static herr_t offer_link(hid_t file, const char *name, const H5L_info_t *link, void *state)
{
    dataset_search *search = state;
    (void)link;
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    if (dataset < 0)
        return 0;
    const hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    if (H5Sget_simple_extent_ndims(space) >= 2 && vf_hdf5_is_numeric(type)) {
        vf_source_offer(search->source, name);
        if (search->status == VF_OK && fnmatch(search->pattern, name, 0) == 0)
            search->status = vf_add_frame(&search->fitting, name, 0);
    }
    vf_hdf5_release(type);
    vf_hdf5_release(space);
    vf_hdf5_release(dataset);
    return 0;
}

static size_t number_length(const char *text)
{
    const size_t whole = strspn(text, DIGITS);
    return whole && text[whole] == '.' && isdigit((unsigned char)text[whole + 1])
               ? whole + 1 + strspn(text + whole + 1, DIGITS)
               : whole;
}

/* Where the first number in which two names differ starts, or -1 if they differ otherwise. */
static int64_t differing_number(const char *a, const char *b)
{
    int64_t place = -1;
    for (const char *const start = a; *a || *b;) {
        const size_t in_a = number_length(a), in_b = number_length(b);
        if (!in_a || !in_b) {
            if (*a++ != *b++)
                return -1;
            continue;
        }
        if (place < 0 && (in_a != in_b || memcmp(a, b, in_a) != 0))
            place = a - start;
        a += in_a;
        b += in_b;
    }
    return place;
}

/* Takes that number as each frame's time, and returns its place, or -1. */
static int64_t number_frames(vf_frame_list *list)
{
    int64_t place = INT64_MAX;
    for (int64_t i = 1; i < list->count; i++)
        place = vf_least(place, differing_number(list->frames[0].name, list->frames[i].name));
    for (int64_t i = 0; list->count > 1 && place >= 0 && i < list->count; i++) {
        const char *number = list->frames[i].name + place;
        char digits[VF_NAME_BYTES];
        (void)snprintf(digits, sizeof digits, "%.*s", (int)number_length(number), number);
        list->frames[i].time = strtod(digits, NULL);
    }
    return list->count > 1 ? place : -1;
}

static vf_status open_frame(const vf_source *all, const vf_stored_frame *frame, vf_source **one)
{
    *one = vf_source_new_part(all);
    if (!*one)
        return vf_out_of_memory();
    (*one)->is_image = false;
    return vf_hdf5_open_dataset(*one, vf_frames_of(all)->handle, frame->name, false);
}

/* Times that the datasets or their groups store replace the numbers, if all differ from the last.
 */
static vf_status take_stored_times(hid_t file, vf_frame_list *list)
{
    double *times = malloc((size_t)list->count * sizeof *times);
    if (!times)
        return vf_out_of_memory();
    bool stored = true;
    for (int64_t i = 0; stored && i < list->count; i++)
        stored = vf_hdf5_time_of(file, list->frames[i].name, &times[i]) &&
                 (i == 0 || times[i] != times[i - 1]);
    for (int64_t i = 0; stored && i < list->count; i++)
        list->frames[i].time = times[i];
    free(times);
    return VF_OK;
}

static vf_status use_datasets(vf_source *source, hid_t file, vf_frame_list *list,
                              const char *pattern)
{
    TRY(take_stored_times(file, list));
    H5Iinc_ref(file);
    list->handle = file;
    list->close = vf_hdf5_release;
    TRY(vf_use_frames(source, list, open_frame));
    (void)snprintf(source->array, sizeof source->array, "%.255s", pattern);
    source->storage = "one dataset a frame";
    return VF_OK;
}

static vf_status choose(vf_source *source, hid_t file, dataset_search *search)
{
    const char *wanted = source->options.array;
    vf_frame_list *list = &search->fitting;
    const int64_t place = number_frames(list);
    if (wanted && list->count == 1 && strchr(wanted, '*'))
        return use_datasets(source, file, list, list->frames[0].name);
    if (wanted && list->count == 1)
        return vf_hdf5_open_dataset(source, file, list->frames[0].name, true);
    if (wanted && list->count > 1 && place < 0)
        return vf_fail(VF_ERROR_INPUT,
                       "the datasets that fit '%s' differ in more than their numbers, "
                       "so they are not frames; the file holds %s",
                       wanted, source->arrays);
    if (place < 0) {
        TRY(vf_source_check_choice(source));
        return vf_hdf5_open_dataset(source, file, source->array, true);
    }
    char start[VF_NAME_BYTES], pattern[2 * VF_NAME_BYTES];
    const char *number = list->frames[0].name + place;
    (void)snprintf(start, sizeof start, "%.*s", (int)place, list->frames[0].name);
    (void)snprintf(pattern, sizeof pattern, "%s*%s", start, number + number_length(number));
    /* Names such as rho1 and rho2 may as well be two fluids. */
    if (wanted || place == 0 || fnmatch(TIME_WORDS, start, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        return use_datasets(source, file, list, pattern);
    const vf_status status = vf_source_check_choice(source);
    return vf_fail(status, "%s; or take all as frames with %s '%s'", vf_error_message(),
                   source->options.option, pattern);
}

static vf_status search_file(vf_source *source, hid_t file, dataset_search *search)
{
    const char *wanted = source->options.array;
    const hid_t object = wanted ? H5Oopen(file, wanted, H5P_DEFAULT) : H5I_INVALID_HID;
    const H5I_type_t kind = object >= 0 ? H5Iget_type(object) : H5I_BADID;
    vf_hdf5_release(object);
    if (wanted && kind == H5I_DATASET) {
        vf_source_offer(source, wanted);
        return vf_hdf5_open_dataset(source, file, wanted, true);
    }
    /* A group stands for what it holds, and a bare name for its namesakes in all groups. */
    const char *name = wanted ? wanted + strspn(wanted, "/") : "*";
    (void)snprintf(search->pattern, sizeof search->pattern,
                   kind == H5I_GROUP   ? "%s/*"
                   : strchr(name, '*') ? "%s"
                                       : "*/%s",
                   name);
    if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, offer_link, search) < 0)
        return vf_hdf5_fail(VF_ERROR_INPUT, "the file is damaged");
    TRY(search->status);
    return choose(source, file, search);
}

vf_status vf_hdf5_open(vf_source *source)
{
    hid_t file = H5I_INVALID_HID;
    dataset_search search = {.source = source};
    TRY(vf_hdf5_open_input(source->path, &file));
    const vf_status status = search_file(source, file, &search);
    vf_frame_list_release(&search.fitting);
    vf_hdf5_release(file);
    return status;
}
