/* An HDF5 file of labels that grows by a frame at a time, and appears whole or not at all. */
#ifndef VF_IO_LABEL_FILE_H
#define VF_IO_LABEL_FILE_H

#include "io/label_pieces.h"
#include "io/output.h"

#include <hdf5.h>

typedef struct {
    vf_output output;
    vf_label_grid grid;
    int64_t frames;
    bool begun;
    hid_t file, labels, times; /* on rank 0, which alone writes */
} vf_label_file;

/** Whether the file holds the labels that were saved with the run of that name. */
bool vf_labels_belong_to(const char *path, const char *run);

/** Chooses the grid's `chunk_rows`. `file` starts as zeros. Finish it even after a failure.
 *  Collective. */
vf_status vf_label_file_begin(const vf_exchange *exchange, const char *path, bool overwrite,
                              const char *run, const vf_label_grid *grid, vf_label_file *file);

/** Appends the tracker's latest frame. Collective. */
vf_status vf_label_file_add(vf_label_file *file, vf_tracker *tracker, double time);

/** Gives the file its name if `status` is VF_OK, and removes it otherwise. Does nothing if it is
 * not begun. Collective. */
vf_status vf_label_file_finish(vf_label_file *file, vf_status status);

/** Removes a file that is begun and not finished. Not collective. */
void vf_label_file_abandon(vf_label_file *file);

#endif
