/* An existing file into which all of the tool's ranks write through MPI-IO. */
#ifndef VF_SHARED_FILE_H
#define VF_SHARED_FILE_H

#include "voroflip.h"

typedef struct vf_shared_file vf_shared_file;

/** `world` is the exchange from vf_world_start. Collective. */
vf_status vf_shared_file_open(const vf_exchange *world, const char *path, vf_shared_file **file);

/** Not collective. */
vf_status vf_shared_file_write(vf_shared_file *file, const void *bytes, size_t count,
                               int64_t offset);

/** Collective, but may fail on some ranks only. */
vf_status vf_shared_file_close(vf_shared_file *file);

#endif
