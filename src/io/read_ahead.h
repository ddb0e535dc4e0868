/* Has the system fetch part of a file into its cache while the caller computes. */
#ifndef VF_IO_READ_AHEAD_H
#define VF_IO_READ_AHEAD_H

#include "io/errand.h"

#include <stdatomic.h>

typedef struct {
    vf_errand errand;
    atomic_bool cancelled;
    int file;
    int64_t offset, bytes;
} vf_read_ahead;

/** Cancels what it was doing, and begins with these bytes. It is a hint, and so cannot fail. */
void vf_read_ahead_start(vf_read_ahead *ahead, const char *path, int64_t offset, int64_t bytes);

/** Takes a zeroed one too. */
void vf_read_ahead_stop(vf_read_ahead *ahead);

#endif
