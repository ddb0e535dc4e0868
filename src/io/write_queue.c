/* Writes to one file that go on behind the caller. */
#include "io/write_queue.h"

#include "io/output.h"
#include "io/try.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A smaller write is not worth a thread, or a request of its own to the disk. */
enum { LARGE_BYTES = 256 << 10 };

static vf_status check(const vf_write_queue *queue, bool done)
{
    return done ? VF_OK : vf_fail(VF_ERROR_IO, "cannot write %s: %s", queue->name, strerror(errno));
}

vf_status vf_write_queue_open(const char *path, const char *name, vf_write_queue *queue)
{
    *queue = (vf_write_queue){.name = name, .descriptor = open(path, O_WRONLY | O_CLOEXEC)};
    return queue->status = check(queue, queue->descriptor >= 0);
}

/* The disk takes these bytes while others are copied, so the last flush finds little left. */
static vf_status write_out(void *opaque)
{
    const vf_queued_write *job = opaque;
    const int descriptor = job->queue->descriptor;
    TRY(check(job->queue, vf_write_at(descriptor, job->bytes, job->count, job->offset)));
    if (job->count >= LARGE_BYTES)
        (void)sync_file_range(descriptor, job->offset, (int64_t)job->count, SYNC_FILE_RANGE_WRITE);
    return VF_OK;
}

/* The first failure keeps its message. */
static void await(vf_write_queue *queue, vf_queued_write *job)
{
    vf_errand_end(&job->errand);
    if (queue->status == VF_OK)
        queue->status = vf_errand_wait(&job->errand);
}

vf_status vf_write_queue_add(vf_write_queue *queue, const void *bytes, size_t count, int64_t offset)
{
    vf_queued_write *job = &queue->writes[queue->turn];
    queue->turn = (queue->turn + 1) % VF_QUEUED_WRITES;
    await(queue, job);
    TRY(queue->status);
    job->queue = queue;
    job->bytes = bytes;
    job->count = count;
    job->offset = offset;
    vf_errand_start(&job->errand, write_out, job, count >= LARGE_BYTES);
    return VF_OK;
}

vf_status vf_write_queue_close(vf_write_queue *queue, vf_status status)
{
    if (status != VF_OK)
        queue->status = status;
    for (int i = 0; i < VF_QUEUED_WRITES; i++)
        await(queue, &queue->writes[i]);
    const bool closed = queue->descriptor < 0 || close(queue->descriptor) == 0;
    return queue->status == VF_OK ? check(queue, closed) : queue->status;
}
