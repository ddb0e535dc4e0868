/* Has the system fetch part of a file into its cache while the caller computes. */
#include "io/read_ahead.h"

#include "io/source.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    LEAST_BYTES = 8 << 20,  /* with less, the system's own reading ahead is enough */
    PIECE_BYTES = 128 << 10 /* it may cut a longer request short */
};

static bool is_cached(int file, int64_t offset)
{
    char byte = 0;
    return preadv2(file, &(struct iovec){&byte, 1}, 1, offset, RWF_NOWAIT) == 1;
}

static vf_status fetch(void *opaque)
{
    const vf_read_ahead *ahead = opaque;
    const int64_t bytes =
        is_cached(ahead->file, ahead->offset + ahead->bytes - 1) ? 0 : ahead->bytes;
    for (int64_t at = 0; at < bytes && !ahead->cancelled; at += PIECE_BYTES)
        posix_fadvise(ahead->file, ahead->offset + at, vf_least(PIECE_BYTES, bytes - at),
                      POSIX_FADV_WILLNEED);
    close(ahead->file);
    return VF_OK;
}

void vf_read_ahead_start(vf_read_ahead *ahead, const char *path, int64_t offset, int64_t bytes)
{
    vf_read_ahead_stop(ahead);
    if (bytes < LEAST_BYTES || (ahead->file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return;
    ahead->offset = offset;
    ahead->bytes = bytes;
    ahead->cancelled = false;
    vf_errand_start(&ahead->errand, fetch, ahead, true);
}

void vf_read_ahead_stop(vf_read_ahead *ahead)
{
    ahead->cancelled = true;
    (void)vf_errand_wait(&ahead->errand);
}
