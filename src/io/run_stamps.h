/* Tells whether files may have changed, without reading them. */
#ifndef VF_IO_RUN_STAMPS_H
#define VF_IO_RUN_STAMPS_H

#include "io/run.h"

typedef struct {
    uint32_t digest; /* of its inode, size and times; 0 if there is no such file */
    int64_t bytes;
} vf_file_stamp;

/** The same stamp means the same contents. A copy or a touch gives another. */
vf_file_stamp vf_stamp_file(const char *path);

/** The stamp of two files together. */
vf_file_stamp vf_stamp_both(vf_file_stamp first, vf_file_stamp second);

/** Makes this the last file of a run's inputs, which starts at `frame`. */
void vf_stamps_add(vf_input_stamps *stamps, vf_file_stamp file, int64_t frame);

#endif
