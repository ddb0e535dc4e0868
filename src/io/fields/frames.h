/* Frames that are stored one by one, served as one array whose first axis is time. */
#ifndef VF_IO_FIELDS_FRAMES_H
#define VF_IO_FIELDS_FRAMES_H

#include "io/fields/formats.h"

typedef struct {
    char *name;
    double time;
} vf_stored_frame;

/** Opens one frame. Its source is closed for it, also after a failure. */
typedef vf_status vf_frame_opener(const vf_source *all, const vf_stored_frame *frame,
                                  vf_source **one);

/** Starts zeroed. */
typedef struct {
    vf_stored_frame *frames;
    int64_t count;
    int64_t handle; /* of a file that holds them all, if `close` is set */
    void (*close)(int64_t handle);
} vf_frame_list;

/** Copies the name. */
vf_status vf_add_frame(vf_frame_list *list, const char *name, double time);
void vf_frame_list_release(vf_frame_list *list);

/** Makes the source, which has no state, read the frames in order of time, and describes it by the
 *  first. Takes what the list holds, and leaves it empty. */
vf_status vf_use_frames(vf_source *source, vf_frame_list *list, vf_frame_opener *open);

/** The list of a source that reads frames. */
const vf_frame_list *vf_frames_of(const vf_source *all);

#endif
