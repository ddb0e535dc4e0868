/* Times kernels one by one, on the device's own clock. */
#ifndef VF_STOPWATCH_H
#define VF_STOPWATCH_H

#include "buffer.h"
#include "voroflip_grid.h"

typedef struct {
    vf_device *device;
    bool on;
    vf_kernel_times times;
} vf_stopwatch;

static inline void vf_start_lap(vf_stopwatch *watch)
{
    if (watch->on && vf_running(watch->device))
        watch->device->backend->mark(watch->device, 0);
}

/* Counts the work since the lap began under `name`, and begins the next. */
static inline void vf_lap(vf_stopwatch *watch, const char *name)
{
    vf_device *device = watch->device;
    vf_kernel_times *times = &watch->times;
    if (!watch->on || !vf_running(device))
        return;
    device->backend->mark(device, 1);
    vf_wait(device);
    int at = 0;
    while (at < times->count && strcmp(times->names[at], name) != 0)
        at++;
    times->count = VF_MAX(times->count, at + 1);
    times->names[at] = name;
    times->ms[at] += device->backend->between(device, 0, 1);
    vf_start_lap(watch);
}

#endif
