/* Writes to one file that go on behind the caller, and that the disk starts on at once. */
#ifndef VF_IO_WRITE_QUEUE_H
#define VF_IO_WRITE_QUEUE_H

#include "io/errand.h"

/* With so many buffers in turn, a caller can always fill one while the others are written. */
enum { VF_QUEUED_WRITES = 4, VF_WRITE_BUFFERS = VF_QUEUED_WRITES + 1 };

typedef struct vf_write_queue vf_write_queue;

typedef struct {
    vf_errand errand;
    const vf_write_queue *queue;
    const char *bytes;
    size_t count;
    int64_t offset;
} vf_queued_write;

struct vf_write_queue {
    const char *name; /* of the file, for messages; borrowed */
    int descriptor;
    vf_status status;
    int turn;
    vf_queued_write writes[VF_QUEUED_WRITES];
};

/** Opens a file that exists. The queue must not move. Close it even after a failure. */
vf_status vf_write_queue_open(const char *path, const char *name, vf_write_queue *queue);

/** `bytes` stay in use until VF_QUEUED_WRITES more writes have been added, or the queue is closed.
 *  Returns the first failure that is known so far, after which nothing more is written. */
vf_status vf_write_queue_add(vf_write_queue *queue, const void *bytes, size_t count,
                             int64_t offset);

/** Waits for the writes. Returns `status`, or if that is VF_OK the first failure. */
vf_status vf_write_queue_close(vf_write_queue *queue, vf_status status);

#endif
