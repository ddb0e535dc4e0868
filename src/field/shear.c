/* The box of a field, and the offsets of its Lees-Edwards seams. */
#include "tracker.h"

/* Beyond this a double no longer tells one site from the next with room to spare. */
#define MOST_OFFSET 0x1p50

static void check_offset(vf_tracker *t, int along, int across, double offset)
{
    const vf_tracker_config *c = &t->config;
    if (!(fabs(offset) <= MOST_OFFSET))
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "the shear offset %c%c is %g; it must be finite and at most 2^50",
                       "xyz"[along], "xyz"[across], offset);
    else if (offset != 0 && !(c->periodic[along] && c->periodic[across]))
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "a shear offset %c%c needs a field that is periodic along %c and %c",
                       "xyz"[along], "xyz"[across], "xyz"[along], "xyz"[across]);
}

/* To at most half a period. Offsets far too small to matter would upset the exact geometry. */
static double reduced(double offset, int64_t period)
{
    const double rest = remainder(offset, (double)period);
    return fabs(rest) < 0x1p-60 ? 0 : rest;
}

static void set_offsets(vf_tracker *t, double xy, double xz, double yz)
{
    const int64_t *size = t->config.size;
    vf_shear *shear = &t->field.shear;
    shear->xy = reduced(xy, size[0]);
    shear->yz = reduced(yz, size[1]);
    /* Each period along y that is taken off yz takes xy off xz. */
    const double periods = rint((yz - shear->yz) / (double)size[1]);
    shear->xz = reduced(fma(-periods, shear->xy, xz), size[0]);
    /* A recording holds the box that it was made with. */
    t->never_recorded |= xy != 0 || xz != 0 || yz != 0;
}

vf_status vf_tracker_shear(vf_tracker *t, double xy, double xz, double yz)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "shear needs a tracker");
    vf_device *device = vf_enter(t->context);
    if (t->of_points)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "points are sheared by the tilts of their box");
    check_offset(t, 0, 1, xy);
    check_offset(t, 0, 2, xz);
    check_offset(t, 1, 2, yz);
    if (device->status == VF_OK)
        set_offsets(t, xy, xz, yz);
    return vf_leave_for_frame(t);
}

vf_tiling vf_tiling_of(const vf_tracker *t)
{
    const vf_shear *shear = &t->field.shear;
    vf_tiling tiling = {.xy = llrint(shear->xy), .xz = llrint(shear->xz), .yz = llrint(shear->yz)};
    memcpy(tiling.size, t->config.size, sizeof tiling.size);
    memcpy(tiling.periodic, t->config.periodic, sizeof tiling.periodic);
    return tiling;
}

static void agree_on_shear(vf_tracker *t)
{
    const vf_shear *all = vf_gather(&t->ranks, &t->field.shear, sizeof *all);
    for (int r = 1; all && r < t->ranks.size; r++)
        if (all[r].xy != all[0].xy || all[r].xz != all[0].xz || all[r].yz != all[0].yz)
            VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT, "ranks 0 and %d have different shear offsets",
                           r);
}

void vf_place_field(vf_tracker *t)
{
    const vf_tracker_config *c = &t->config;
    const vf_shear *shear = &t->field.shear;
    if (vf_is_split(t))
        agree_on_shear(t);
    vf_box box = {.xy = shear->xy, .xz = shear->xz, .yz = shear->yz};
    for (int k = 0; k < c->dim; k++) {
        box.axis[k] = c->periodic[k] ? VF_AXIS_PERIODIC : VF_AXIS_WALLED;
        box.low[k] = t->now->low[k] = c->periodic[k] ? 0 : -0.5;
        box.high[k] = t->now->high[k] = box.low[k] + (double)c->size[k];
    }
    vf_space *space = &t->now->search.space;
    *space = vf_make_space(t, &box);
    space->sheared = space->tilted;
    if (space->sheared && t->has_mask)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "a mask cannot be used with sheared seams, which would cut its obstacles; "
                       "leave out one of the two");
}
