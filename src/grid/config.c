/* Checks the config of a grid, and fits one to a box or to particles. */
#include "gridder.h"

#define MOST_SITES_ALONG 0x1p28
#define MOST_SITES 0x1p48
#define LEAST_SMOOTHNESS 0.1
#define MOST_SMOOTHNESS 10.0

const char *vf_grid_kernel_name(vf_grid_kernel kernel)
{
    static const char *const names[VF_GRID_KERNELS] = {"quadratic", "linear", "gaussian", "atoms"};
    return (unsigned)kernel < VF_GRID_KERNELS ? names[kernel] : "unknown";
}

static bool is_a_length(double length)
{
    return length >= 1e-30 && length <= 1e30;
}

vf_status vf_complete_grid_config(vf_grid_config *c)
{
    if (c->dim != 2 && c->dim != 3)
        return vf_fail(VF_ERROR_INPUT, "dim must be 2 or 3, not %d", c->dim);
    if ((unsigned)c->kernel >= VF_GRID_KERNELS)
        return vf_fail(VF_ERROR_INPUT, "the grid's kernel, %d, is unknown", (int)c->kernel);
    if (c->type != VF_FLOAT32 && c->type != VF_FLOAT64)
        return vf_fail(VF_ERROR_INPUT, "a grid holds float32 or float64");
    for (int k = 0; k < 3; k++) {
        if (k >= c->dim || c->spacing[k] == 0)
            c->spacing[k] = k > 0 ? c->spacing[0] : c->kernel == VF_GRID_ATOMS ? 0.5 : 1;
        if (!is_a_length(c->spacing[k]))
            return vf_fail(VF_ERROR_INPUT,
                           "the grid's spacing along %c is %g; it must be from 1e-30 to 1e30",
                           "xyz"[k], c -> spacing[k]);
    }
    c->sigma = c->sigma == 0 ? c->spacing[0] : c->sigma;
    c->smoothness = c->smoothness == 0 ? 1 : c->smoothness;
    if (!is_a_length(c->sigma))
        return vf_fail(VF_ERROR_INPUT, "sigma is %g; it must be from 1e-30 to 1e30", c->sigma);
    if (!(c->smoothness >= LEAST_SMOOTHNESS && c->smoothness <= MOST_SMOOTHNESS))
        return vf_fail(VF_ERROR_INPUT, "the smoothness is %g; it must be from %g to %g",
                       c->smoothness, LEAST_SMOOTHNESS, MOST_SMOOTHNESS);
    return VF_OK;
}

static vf_status check_sites(const vf_grid_config *c, const double size[3])
{
    const double sites = size[0] * size[1] * (c->dim == 3 ? size[2] : 1);
    bool fits = sites <= MOST_SITES;
    for (int k = 0; k < c->dim; k++) {
        if (size[k] < 1)
            return vf_fail(VF_ERROR_INPUT, "the grid has no sites along %c", "xyz"[k]);
        fits &= size[k] <= MOST_SITES_ALONG;
    }
    if (!fits)
        return vf_fail(VF_ERROR_INPUT,
                       "a grid of %.3g sites needs %.3g GB, and is over the limit of 2^28 sites "
                       "along an axis and 2^48 in all; choose a wider spacing",
                       sites, sites * (double)vf_type_size(c->type) / 1e9);
    return VF_OK;
}

static vf_status check_tilts(const vf_grid_config *c)
{
    const double tilts[] = {c->xy, c->xz, c->yz};
    for (int i = 0; i < (c->dim == 3 ? 3 : 1); i++) {
        const int along = i / 2, across = i == 0 ? 1 : 2;
        if (!(fabs(tilts[i]) <= MOST_SITES_ALONG * c->spacing[along]))
            return vf_fail(VF_ERROR_INPUT, "the tilt %c%c is %g; it must be at most 2^28 spacings",
                           'x' + along, 'x' + across, tilts[i]);
        if (tilts[i] != 0 && !(c->periodic[along] && c->periodic[across]))
            return vf_fail(VF_ERROR_INPUT, "the tilt %c%c needs both %c and %c to be periodic",
                           'x' + along, 'x' + across, 'x' + along, 'x' + across);
    }
    return VF_OK;
}

vf_status vf_check_grid_layout(const vf_grid_config *c)
{
    const vf_status status = check_tilts(c);
    if (status != VF_OK)
        return status;
    for (int k = 0; k < c->dim; k++)
        if (!isfinite(c->origin[k]))
            return vf_fail(VF_ERROR_INPUT, "the grid's origin is not finite");
    return check_sites(c, (double[]){(double)c->size[0], (double)c->size[1], (double)c->size[2]});
}

double vf_atom_decay(const vf_grid_config *c)
{
    return 2.3 / c->smoothness;
}

double vf_kernel_reach(const vf_grid_config *c, int axis, double radius)
{
    if (c->kernel == VF_GRID_ATOMS)
        return radius * sqrt(1 - log(VF_LEAST_DENSITY) / vf_atom_decay(c));
    if (c->kernel == VF_GRID_GAUSSIAN)
        return fmax(4 * c->sigma, c->spacing[axis] / 2);
    return c->spacing[axis] * (c->kernel == VF_GRID_LINEAR ? 1 : 1.5);
}

/* Sites lie at multiples of the spacing, so more particles elsewhere do not move them. */
static double fit_open_axis(const vf_particle_extent *extent, int axis, vf_grid_config *c)
{
    const double reach = vf_kernel_reach(c, axis, extent->largest_radius), step = c->spacing[axis];
    const double first = floor((extent->low[axis] - reach) / step);
    c->origin[axis] = first * step;
    return ceil((extent->high[axis] + reach) / step) - first + 1;
}

static double fit_closed_axis(const vf_box *box, int axis, vf_grid_config *c)
{
    const double length = box->high[axis] - box->low[axis];
    const double sites = fmax(1, round(length / c->spacing[axis]));
    c->spacing[axis] = length / sites;
    c->origin[axis] = box->low[axis] + c->spacing[axis] / 2;
    return sites;
}

vf_status vf_grid_fit(const vf_box *box, const vf_particle_extent *extent, vf_grid_config *config)
{
    if (!config)
        return vf_fail(VF_ERROR_INPUT, "fitting a grid needs a config");
    vf_grid_config c = *config;
    vf_status status = vf_complete_grid_config(&c);
    if (status != VF_OK)
        return status;
    c.xy = box ? box->xy : 0;
    c.xz = box && c.dim == 3 ? box->xz : 0;
    c.yz = box && c.dim == 3 ? box->yz : 0;
    double size[3] = {1, 1, 1};
    for (int k = 0; k < c.dim; k++) {
        const bool open = !box || box->axis[k] == VF_AXIS_OPEN;
        if (open && (!extent || extent->count == 0))
            return vf_fail(VF_ERROR_INPUT, "%c is open, and no particle says where to put the grid",
                           "xyz"[k]);
        if (!open && !is_a_length(box->high[k] - box->low[k]))
            return vf_fail(VF_ERROR_INPUT, "the box has no proper length along %c", "xyz"[k]);
        c.periodic[k] = !open && box->axis[k] == VF_AXIS_PERIODIC;
        size[k] = open ? fit_open_axis(extent, k, &c) : fit_closed_axis(box, k, &c);
    }
    status = check_tilts(&c);
    if (status == VF_OK)
        status = check_sites(&c, size);
    for (int k = 0; status == VF_OK && k < 3; k++)
        c.size[k] = (int64_t)size[k];
    if (status == VF_OK)
        *config = c;
    return status;
}
