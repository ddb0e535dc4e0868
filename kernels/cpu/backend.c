/* The CPU as a device: memory, clocks and the parallel loop. */
#include "device.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void *allocate(vf_device *device, size_t bytes)
{
    (void)device;
    const bool large = bytes >= (size_t)2 * HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, large ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return NULL;
    /* Walks down a column of flags would otherwise miss the TLB at every row. */
    if (large)
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void release(vf_device *device, void *memory)
{
    (void)device;
    free(memory);
}

typedef struct {
    char *to;
    const char *from;
    int byte;
} byte_job;

static void write_bytes(const void *args, int64_t begin, int64_t end)
{
    const byte_job *job = args;
    if (job->from)
        memcpy(job->to + begin, job->from + begin, (size_t)(end - begin));
    else
        memset(job->to + begin, job->byte, (size_t)(end - begin));
}

static void copy(vf_device *device, void *to, const void *from, size_t bytes)
{
    vf_cpu_run(device, write_bytes, &(byte_job){to, from, 0}, (int64_t)bytes, 1 << 19);
}

static void fill(vf_device *device, void *to, int byte, size_t bytes)
{
    vf_cpu_run(device, write_bytes, &(byte_job){to, NULL, byte}, (int64_t)bytes, 1 << 19);
}

static void wait_for_nothing(vf_device *device)
{
    (void)device;
}

static void mark(vf_device *device, int which)
{
    device->marks[which] = omp_get_wtime();
}

static double between(vf_device *device, int earlier, int later)
{
    return 1e3 * (device->marks[later] - device->marks[earlier]);
}

/* A thread begins with the same share of each launch, whose data its cache still holds, and then
 * helps with the others. */
void vf_cpu_run(const vf_device *device, vf_cpu_task *task, const void *args, int64_t count,
                int64_t grain)
{
    if (device->threads == 1 || count < 2 * grain) {
        task(args, 0, count);
        return;
    }
    const int64_t lot = VF_MAX(grain, count / (16LL * device->threads));
    const int shares = device->threads;
    const int64_t lots = (count - 1) / lot + 1;
    struct VF_ALIGNED(CACHE_LINE) {
        int64_t lot;
    } next[shares];
    for (int share = 0; share < shares; share++)
        next[share].lot = lots * share / shares;
#pragma omp parallel num_threads(shares)
    for (int turn = 0; turn < shares; turn++) {
        const int share = (omp_get_thread_num() + turn) % shares;
        for (;;) {
            const int64_t at = __atomic_fetch_add(&next[share].lot, 1, __ATOMIC_RELAXED);
            if (at >= lots * (share + 1) / shares)
                break;
            task(args, at * lot, VF_MIN((at + 1) * lot, count));
        }
    }
}

void vf_cpu_open(vf_device *device, int threads)
{
    static const vf_backend backend = {.allocate = allocate,
                                       .release = release,
                                       .copy = copy,
                                       .fill = fill,
                                       .wait = wait_for_nothing,
                                       .scan = vf_cpu_scan,
                                       .sort = vf_cpu_sort,
                                       .flag = vf_cpu_flag,
                                       .read = vf_cpu_read,
                                       .mark = mark,
                                       .between = between};
    *device =
        (vf_device){.backend = &backend, .threads = threads, .teams = threads, .team_size = 1};
    (void)snprintf(device->name, sizeof device->name, "CPU");
}
