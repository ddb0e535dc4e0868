/* Renders rows of a synthetic foam. */
#include "synth.h"
#include "synth_foam.h"

#include <inttypes.h>
#include <stdlib.h>

#define LARGEST_SIZE ((int64_t)1 << 24)
#define MOST_SITES 0x1p50

static vf_status validate(const vf_foam_config *config)
{
    if (config->dim != 2 && config->dim != 3)
        return vf_fail(VF_ERROR_INPUT, "a foam has 2 or 3 dimensions, not %d", config->dim);
    if (!(config->spacing >= VF_LEAST_SPACING))
        return vf_fail(VF_ERROR_INPUT, "the spacing must be at least %g, not %g", VF_LEAST_SPACING,
                       config->spacing);
    double sites = 1;
    for (int a = 0; a < config->dim; a++) {
        if ((double)config->size[a] < config->spacing || config->size[a] > LARGEST_SIZE)
            return vf_fail(VF_ERROR_INPUT,
                           "the size along %c must be from the spacing, %g, to %" PRId64
                           ", not %" PRId64,
                           "xyz"[a], config -> spacing, LARGEST_SIZE, config -> size[a]);
        sites *= (double)config->size[a];
    }
    if (sites > MOST_SITES)
        return vf_fail(VF_ERROR_INPUT, "a foam has at most %g sites, not %g", MOST_SITES, sites);
    return VF_OK;
}

vf_status vf_foam_create(vf_context *context, const vf_foam_config *config, vf_foam **foam)
{
    if (!context || !config || !foam)
        return vf_fail(VF_ERROR_INPUT, "vf_foam_create needs a context, a config and a result");
    *foam = NULL;
    vf_foam planned = {.context = context, .config = *config};
    vf_status status = validate(config);
    if (status == VF_OK)
        status = config->flow == VF_FLOW_GENTLE ? vf_plan_lattice(config, &planned.lattice)
                                                : vf_plan_lanes(config, &planned.lanes);
    if (status != VF_OK)
        return status;
    *foam = malloc(sizeof planned);
    if (!*foam)
        return vf_fail(VF_ERROR_MEMORY, "too little memory for a foam");
    **foam = planned;
    return VF_OK;
}

void vf_foam_destroy(vf_foam *foam)
{
    if (!foam)
        return;
    vf_release(vf_enter(foam->context), &foam->balls);
    vf_release(&foam->context->host, &foam->host_balls);
    vf_leave(foam->context);
    free(foam);
}

static void draw_rows(vf_device *device, vf_buffer *balls, vf_foam_args *args, int64_t rows)
{
    const vf_lattice *lattice = &args->lattice;
    const int slowest = lattice->dim - 1;
    const int64_t rows_in_plane = slowest == 2 ? lattice->size[1] : 1;
    const int64_t first = args->first_row / rows_in_plane;
    const int64_t last = (args->first_row + rows - 1) / rows_in_plane;
    for (int a = 0; a < 3; a++)
        args->drift[a] = vf_lattice_drift(lattice, a, args->frame);

    /* The layers that reach these rows, and one more at each end for their neighbours. There are
     * equally many in every frame, so that the buffer never grows. */
    const int64_t layers = (int64_t)((double)(last - first) / 2 / lattice->half_cell[slowest]) + 6;
    args->first_layer = (vf_node_below(args, slowest, (double)first, 1) - 1) / 2 - 1;
    args->balls_in_layer = 2 * lattice->cells[0] * (slowest == 2 ? lattice->cells[1] : 1);
    args->balls = VF_RESERVE(device, balls, vf_foam_ball, layers * args->balls_in_layer);

    vf_foam_place(device, args, vf_up_to(layers * args->balls_in_layer));
    vf_foam_inflate(device, args, vf_up_to((layers - 2) * args->balls_in_layer));
    vf_foam_draw(device, args, vf_up_to(rows * 2 * lattice->cells[0]));
}

vf_status vf_foam_render(vf_foam *foam, int64_t frame, int64_t first_row, int64_t rows,
                         float *values, vf_memory memory)
{
    if (!foam || frame < 0 || frame > INT32_MAX)
        return vf_fail(VF_ERROR_INPUT, "vf_foam_render needs a foam and a frame from 0 to %d",
                       INT32_MAX);
    const int64_t all_rows =
        foam->config.size[1] * (foam->config.dim == 3 ? foam->config.size[2] : 1);
    if (first_row < 0 || rows < 0 || rows > all_rows - first_row)
        return vf_fail(VF_ERROR_INPUT,
                       "%" PRId64 " rows from row %" PRId64 " are not among the foam's %" PRId64,
                       rows, first_row, all_rows);
    if (rows == 0)
        return VF_OK;
    vf_device *device = vf_enter_to_write(foam->context, values, memory);
    vf_foam_args args = {
        .lattice = foam->lattice, .frame = frame, .values = values, .first_row = first_row};
    vf_foam_clear(device, &args, vf_up_to(rows * foam->config.size[0]));
    if (foam->config.flow == VF_FLOW_GENTLE)
        draw_rows(device, device == &foam->context->host ? &foam->host_balls : &foam->balls, &args,
                  rows);
    else
        vf_lanes_draw(device, &(vf_lanes_args){foam->lanes, frame, values, first_row, rows},
                      vf_up_to(vf_foam_counts(foam, frame).droplets));
    vf_wait(device);
    return vf_leave(foam->context);
}
