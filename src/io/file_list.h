/* The files that hold an input's frames, in order, and where the frames' times come from. */
#ifndef VF_IO_FILE_LIST_H
#define VF_IO_FILE_LIST_H

#include "voroflip.h"

typedef enum { VF_TIME_ANY = 0, VF_TIME_STORED, VF_TIME_IN_NAME, VF_TIME_POSITION } vf_time_origin;

static inline const char *vf_time_origin_name(vf_time_origin origin)
{
    return (const char *[]){"auto", "file", "name", "position"}[origin];
}

typedef struct {
    int64_t frames;
    double first_time; /* NaN if the file gives none */
} vf_file_facts;

/** Opens a file, checks it against the first of the list, and tells what it holds. */
typedef vf_status vf_file_surveyor(void *reader, const char *path, vf_file_facts *facts);

typedef struct {
    const char **paths; /* in natural order, and then as they were added */
    int count;
    int64_t frames;
    vf_time_origin time_origin;
    int time_number; /* of VF_TIME_IN_NAME: how many numbers follow the time in a path */

    const vf_exchange *exchange;
    vf_file_surveyor *survey;
    void *reader;
    int capacity, borrowed; /* paths after the borrowed ones are the list's own */
    struct vf_listed_file {
        int64_t first_frame;
        double first_time;
    } * files;
} vf_file_list;

/** Sorts the paths, whose texts are borrowed. Close the list even after a failure. */
vf_status vf_file_list_open(const char *const *paths, int count, vf_file_list *list);
void vf_file_list_close(vf_file_list *list);

/** Counts the frames, each rank in its share of the files, and settles where times come from.
 *  Refuses a `wanted` origin that does not apply. Collective. */
vf_status vf_file_list_survey(vf_file_list *list, const vf_exchange *exchange,
                              vf_file_surveyor *survey, void *reader, vf_time_origin wanted);

/** Appends a file, whose times must come from where the others' do. A failure changes nothing,
 *  but frees the copy of `path` that the reader was given. Collective. */
vf_status vf_file_list_add(vf_file_list *list, const char *path);
/** Takes back the latest vf_file_list_add. */
void vf_file_list_drop_last(vf_file_list *list);

/** Where a frame is. */
typedef struct {
    const char *path;
    int64_t frame, frames; /* in that file */
} vf_file_place;

vf_file_place vf_file_list_find(const vf_file_list *list, int64_t frame);

/** The time of a frame for which its file has `stored`. */
double vf_file_list_time(const vf_file_list *list, int64_t frame, double stored);

#endif
