/* The space of a frame of points, from what the file and the user say. */
#include "io/points/box.h"

#include "io/try.h"

#include <math.h>

static vf_status check_options(const vf_box_options *options, const vf_point_header *header,
                               int dim)
{
    if (dim == 2 && (options->periodic[2] || options->walls[2]))
        return vf_fail(VF_ERROR_INPUT, "--%s names z, but the points are 2D",
                       options->periodic[2] ? "periodic" : "walls");
    if (options->ranges > 0 && options->ranges < dim)
        return vf_fail(VF_ERROR_INPUT, "the points have a z, but --box has no range for it; add "
                                       "one, or drop z with --dim 2");
    if (header->has_box && !header->has_boundaries && !options->has_periodic)
        return vf_fail(VF_ERROR_INPUT, "the box has no boundary flags; say which axes are "
                                       "periodic with --periodic, or --periodic none");
    return VF_OK;
}

static vf_status choose_axis(const vf_box_options *options, const vf_point_header *header, int axis,
                             vf_box *box)
{
    const char name = "xyz"[axis];
    const bool in_file = header->box.axis[axis] == VF_AXIS_PERIODIC;
    const bool periodic =
        options->has_periodic ? options->periodic[axis] : in_file && !options->walls[axis];
    if (periodic && options->walls[axis])
        return vf_fail(VF_ERROR_INPUT, "%c is named by both --periodic and --walls", name);

    const bool given = options->ranges > 0;
    const double low = given ? options->low[axis] : header->box.low[axis];
    const double high = given ? options->high[axis] : header->box.high[axis];
    const bool bounded = given ? isfinite(low) : header->has_box;
    if (!bounded && (periodic || options->walls[axis]))
        return vf_fail(VF_ERROR_INPUT,
                       "%c is %s, so it needs a range: give --box X0:X1,Y0:Y1[,Z0:Z1]", name,
                       periodic ? "periodic" : "walled");
    const bool open_in_file =
        header->ends_are_open || (header->has_boundaries && header->box.axis[axis] == VF_AXIS_OPEN);
    if (!bounded || (open_in_file && !given && !periodic && !options->walls[axis]))
        return VF_OK;
    if (!given && header->askew[axis])
        return vf_fail(
            VF_ERROR_INPUT,
            "vector %d of the Lattice is turned or empty; rotate the cell and its points so that "
            "the vectors are (Lx, 0, 0), (xy, Ly, 0) and (xz, yz, Lz) with each L positive, or "
            "give "
            "--periodic none for open space",
            axis + 1);
    box->axis[axis] = periodic ? VF_AXIS_PERIODIC : VF_AXIS_WALLED;
    box->low[axis] = low;
    box->high[axis] = high;
    return VF_OK;
}

/* A tilt moves the images across `second` along `first`, and slants any walls of `first`. With
 * neither, as in a channel sheared between walls, it changes nothing. */
static double tilt_that_matters(const vf_box *box, int first, int second, double tilt)
{
    return box->axis[second] == VF_AXIS_PERIODIC || box->axis[first] == VF_AXIS_WALLED ? tilt : 0;
}

vf_status vf_choose_box(const vf_box_options *options, const vf_point_header *header, int dim,
                        vf_box *box)
{
    TRY(check_options(options, header, dim));
    *box = (vf_box){0};
    for (int axis = 0; axis < dim; axis++)
        TRY(choose_axis(options, header, axis, box));
    if (options->ranges > 0)
        return VF_OK;
    box->xy = tilt_that_matters(box, 0, 1, header->box.xy);
    if (dim == 3) {
        box->xz = tilt_that_matters(box, 0, 2, header->box.xz);
        box->yz = tilt_that_matters(box, 1, 2, header->box.yz);
    }
    return VF_OK;
}
