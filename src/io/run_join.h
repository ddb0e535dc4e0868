/* Copies the files of an unfinished run into one. */
#ifndef VF_IO_RUN_JOIN_H
#define VF_IO_RUN_JOIN_H

#include "io/run.h"

/** Writes the `frames` frames of the run whose parts are in `folder` to a new file. Collective. */
vf_status vf_run_join(const vf_exchange *exchange, const char *folder, int64_t frames,
                      const vf_run_header *header, const char *path);

#endif
