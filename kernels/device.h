/* A device: the primitives that each back end provides, and how kernels are declared.
 *
 * Failures stick. Once `status` is set, launches and copies do nothing, so a stage is written as
 * straight-line code and checked once, before the host depends on its results. */
#ifndef VF_DEVICE_H
#define VF_DEVICE_H

#include "portable.h"
#include "voroflip.h"

VF_BEGIN_C

/* The indices of a launch: [0, bound), or [0, *count) while a frame is being recorded and its
 * counts stay on the device. */
typedef struct {
    int64_t bound;
    const uint32_t *count;
} vf_range;

static inline vf_range vf_up_to(int64_t bound)
{
    const vf_range range = {bound, NULL};
    return range;
}

VF_INLINE int64_t vf_count_of(vf_range range)
{
    return range.count ? VF_MIN((int64_t)*range.count, range.bound) : range.bound;
}

/* Values beyond `limit`, or equal to it, set a flag. The limit is held in the field's own type,
 * and for halves as VF_HALF_ORDER gives it. */
typedef struct {
    const void *values;
    vf_type type;
    int64_t width, stride, rows;
    uint64_t limit;
    bool below;
    uint64_t *flags; /* (width + 63) / 64 words a row; spare bits are cleared */
    uint64_t *nans;  /* is increased by the number of NaNs */
} vf_flag_job;

/* A stable sort of pairs by the low `bits` bits of their keys. Keys and values are overwritten. */
typedef struct {
    uint64_t *keys, *sorted_keys;
    uint32_t *values, *sorted_values;
    int64_t count;
    int bits;
} vf_sort_job;

typedef struct vf_device vf_device;

typedef struct {
    void *(*allocate)(vf_device *, size_t bytes);
    void (*release)(vf_device *, void *memory);
    /* Either side may be on the host. Host memory is in use until the next wait. */
    void (*copy)(vf_device *, void *to, const void *from, size_t bytes);
    void (*fill)(vf_device *, void *to, int byte, size_t bytes);
    void (*wait)(vf_device *);
    /* Replaces n values by n + 1 exclusive sums, which stick at VF_NONE; `total` gets the last. */
    void (*scan)(vf_device *, uint32_t *values, vf_range range, uint32_t *total);
    void (*sort)(vf_device *, const vf_sort_job *);
    void (*flag)(vf_device *, const vf_flag_job *);
    /* Reads memory as fast as the device can, as the yardstick of benchmarks. */
    void (*read)(vf_device *, const void *memory, size_t bytes);
    /* Notes the time at which the work so far ends, and gives milliseconds between two marks. */
    void (*mark)(vf_device *, int mark);
    double (*between)(vf_device *, int earlier, int later);
} vf_backend;

enum { VF_MARKS = VF_STAGES + 1, VF_MAX_GUARDS = 8 };

/* While recording, the next kernel checks that each count fits its room. If one does not, it sets
 * `stop`, and the rest of the frame does nothing. */
typedef struct {
    const uint32_t *count[VF_MAX_GUARDS];
    uint32_t room[VF_MAX_GUARDS];
    int pending;
    uint32_t *stop;
} vf_guards;

typedef struct {
    void *data;
    size_t bytes;
} vf_buffer;

struct vf_device {
    const vf_backend *backend;
    vf_status status;
    bool is_gpu;
    int threads;
    int teams, team_size; /* groups of threads that can run at once: warps, or single threads */
    char name[256];
    size_t bytes, peak_bytes, memory_limit;
    uint64_t generation; /* changes whenever a recording may have gone stale */
    bool recording;
    bool rehearsing; /* buffers grow, but nothing runs: a recording cannot allocate */
    vf_guards guards, side_guards;
    vf_buffer scratch; /* of scans and sorts */
    double marks[VF_MARKS];
    void *stream;
    const struct vf_gpu_calls *gpu;
    struct vf_gpu_state *gpu_state;
};

static inline bool vf_running(const vf_device *device)
{
    return device->status == VF_OK && !device->rehearsing;
}

/* How many indices each thread can take, with none of a device's threads left idle. */
static inline int64_t vf_rounds_for(const vf_device *device, int64_t count)
{
    return 1 + count / (4LL * device->teams * device->team_size);
}

/* Makes the buffer hold at least `bytes`; its contents are lost if it grows. */
void *vf_reserve_bytes(vf_device *device, vf_buffer *buffer, size_t bytes);
void vf_release(vf_device *device, vf_buffer *buffer);

void vf_cpu_open(vf_device *device, int threads);
void vf_cpu_flag(vf_device *device, const vf_flag_job *job);
void vf_cpu_read(vf_device *device, const void *memory, size_t bytes);
void vf_cpu_scan(vf_device *device, uint32_t *values, vf_range range, uint32_t *total);
void vf_cpu_sort(vf_device *device, const vf_sort_job *job);

typedef void vf_cpu_task(const void *args, int64_t begin, int64_t end);
/* Runs the task over [0, count). `grain` indices are the least work worth a thread. */
void vf_cpu_run(const vf_device *device, vf_cpu_task *task, const void *args, int64_t count,
                int64_t grain);

VF_END_C

#ifdef VF_WITH_CUDA
#define VF_IF_CUDA(code) code
#else
#define VF_IF_CUDA(code)
#endif

/* Declares vf_<name>(device, args, range), which runs a kernel defined with VF_KERNEL. */
#define VF_DECLARE_KERNEL(name, type)                                                              \
    VF_BEGIN_C                                                                                     \
    void vf_cpu_##name(vf_device *device, const type *args, vf_range range);                       \
    void vf_cuda_##name(vf_device *device, const type *args, vf_range range);                      \
    VF_END_C                                                                                       \
    static inline void vf_##name(vf_device *device, const type *args, vf_range range)              \
    {                                                                                              \
        if (!vf_running(device) || range.bound == 0)                                               \
            return;                                                                                \
        if (!device->is_gpu)                                                                       \
            vf_cpu_##name(device, args, range);                                                    \
        VF_IF_CUDA(else vf_cuda_##name(device, args, range);)                                      \
    }

#endif
