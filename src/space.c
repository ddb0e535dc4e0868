/* Works out the geometry of a box. */
#include "points.h"
#include "tracker.h"

/* Farther than this, a cell should be redrawn with shorter vectors. */
enum { MOST_TILT = 100 };

static void set_axis(vf_device *device, const vf_box *box, int k, vf_space *space)
{
    if (box->axis[k] == VF_AXIS_OPEN)
        return;
    if ((unsigned)box->axis[k] > VF_AXIS_PERIODIC)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "axis %c is not open, walled or periodic", "xyz"[k]);
    else if (vf_fault_of(box->low[k]) || vf_fault_of(box->high[k]) || box->low[k] >= box->high[k])
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the box cannot run from %g to %g along %c",
                       box->low[k], box->high[k], "xyz"[k]);
    if (device->status != VF_OK)
        return;
    space->axis[k] = box->axis[k];
    space->low[k] = box->low[k];
    space->high[k] = box->high[k];
    if (box->axis[k] == VF_AXIS_PERIODIC) {
        space->cell[k][k] = box->high[k] - box->low[k];
        space->inverse[k][k] = 1 / space->cell[k][k];
    }
}

static void set_tilt(vf_device *device, int j, int k, double tilt, vf_space *space)
{
    if (tilt == 0 || j >= space->dim || device->status != VF_OK)
        return;
    if (space->axis[j] != VF_AXIS_PERIODIC || space->axis[k] != VF_AXIS_PERIODIC) {
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "a tilt %c%c needs both of those axes periodic",
                       "xyz"[k], "xyz"[j]);
    } else if (vf_fault_of(tilt) || fabs(tilt) > MOST_TILT * space->cell[k][k]) {
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "the tilt %c%c is %g; it must be finite and at most %d periods", "xyz"[k],
                       "xyz"[j], tilt, MOST_TILT);
    } else {
        space->cell[j][k] = tilt;
        space->tilted = true;
    }
}

vf_space vf_make_space(vf_tracker *t, const vf_box *box)
{
    vf_space s = {.dim = t->config.dim};
    for (int k = 0; k < 3; k++) {
        s.spacing[k] = t->config.spacing[k] / t->config.spacing[0];
        s.per_spacing[k] = 1 / s.spacing[k];
        if (k < s.dim)
            set_axis(t->device, box, k, &s);
    }
    set_tilt(t->device, 1, 0, box->xy, &s);
    set_tilt(t->device, 2, 0, box->xz, &s);
    set_tilt(t->device, 2, 1, box->yz, &s);
    for (int j = 1; j < 3; j++)
        for (int k = j - 1; k >= 0; k--)
            for (int m = k + 1; m <= j; m++)
                s.inverse[k][j] -= s.inverse[k][k] * s.cell[m][k] * s.inverse[m][j];

    for (int k = 0; k < s.dim; k++) {
        double gradient = 0, width = s.high[k] - s.low[k];
        for (int j = k; j < s.dim; j++) {
            gradient = hypot(gradient, s.inverse[k][j] * s.per_spacing[j]);
            width += j > k ? fabs(s.cell[j][k]) : 0;
        }
        s.periods_per_length[k] = gradient * (1 + 0x1p-30);
        s.is_open |= s.axis[k] == VF_AXIS_OPEN;
        s.extent += 1.25 * width * s.spacing[k];
        if (s.axis[k] == VF_AXIS_PERIODIC)
            s.rounding += 0x1p-48 * (fabs(s.low[k]) + width) * s.spacing[k];
    }
    return s;
}

vf_box vf_box_of(const vf_space *space)
{
    vf_box box = {.xy = space->cell[1][0], .xz = space->cell[2][0], .yz = space->cell[2][1]};
    memcpy(box.axis, space->axis, sizeof box.axis);
    memcpy(box.low, space->low, sizeof box.low);
    memcpy(box.high, space->high, sizeof box.high);
    return box;
}

vf_basis_change vf_change_of_basis(const vf_space *from, const vf_space *to)
{
    vf_basis_change change = {0};
    for (int j = 1; j < 3; j++)
        for (int k = 0; k < j; k++) {
            const double periods = vf_in_periods(to, 3, from->cell[j], k);
            change.lean[j][k] = (int)rint(fmax(-2 * MOST_TILT, fmin(periods, 2 * MOST_TILT)));
        }
    return change;
}
