/* A second line of work, which runs beside the main one in a recorded frame. In any other frame
 * these do nothing. Work on the side must not scan or sort, as both lines would share the scratch.
 */
#ifndef VF_SIDE_H
#define VF_SIDE_H

#include "gpu.h"

static inline bool vf_has_side(const vf_device *device)
{
    return device->recording && vf_running(device);
}

/* Later work on the side waits for the main line up to here, and no further. */
static inline void vf_branch(vf_device *device)
{
    if (!vf_has_side(device))
        return;
    device->gpu->branch(device);
    device->side_guards = device->guards;
}

/* Sends what follows to the other line, until it is called again. */
static inline void vf_change_sides(vf_device *device)
{
    /* Even a failed device must end on its main stream. */
    if (!device->recording || device->rehearsing)
        return;
    device->gpu->change_sides(device);
    const vf_guards guards = device->guards;
    device->guards = device->side_guards;
    device->side_guards = guards;
}

/* The main line waits for the side. */
static inline void vf_rejoin(vf_device *device)
{
    if (vf_has_side(device))
        device->gpu->rejoin(device);
}

#endif
