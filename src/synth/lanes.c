/* Fits the lanes of a fast foam into its box. */
#include "synth.h"

#define DEFAULT_MOVE 2.0
#define LARGEST_MOVE 1e6
#define SEAM_CROSSING 0.06 /* spacings a frame by which a sheared foam drifts along y */

static vf_status plan_rings(vf_lanes *lanes)
{
    const int64_t side = VF_MIN(lanes->size[0], lanes->size[1]);
    lanes->rings = (int64_t)((double)side / (2 * lanes->spacing) - 0.5);
    lanes->in_layer = 1 + 3 * lanes->rings * (lanes->rings + 1);
    return lanes->rings > 0 ? VF_OK
                            : vf_fail(VF_ERROR_INPUT,
                                      "a turning foam needs at least 3 spacings, or %g sites, "
                                      "along x and y",
                                      3 * lanes->spacing);
}

vf_status vf_plan_lanes(const vf_foam_config *config, vf_lanes *lanes)
{
    if ((unsigned)config->flow > VF_FLOW_VORTEX)
        return vf_fail(VF_ERROR_INPUT, "flow %d is not a vf_flow", (int)config->flow);
    if (!(config->move >= 0 && config->move <= LARGEST_MOVE))
        return vf_fail(VF_ERROR_INPUT, "the move must be from 0 to %g spacings, not %g",
                       LARGEST_MOVE, config->move);
    *lanes = (vf_lanes){.flow = config->flow,
                        .dim = config->dim,
                        .size = {1, 1, 1},
                        .cells = {1, 1, 1},
                        .spacing = config->spacing,
                        .speed = (config->move > 0 ? config->move : DEFAULT_MOVE) * config->spacing,
                        .key = vf_scramble(config->seed)};
    for (int a = 0; a < config->dim; a++) {
        lanes->size[a] = config->size[a];
        lanes->cells[a] = (int64_t)((double)config->size[a] / config->spacing);
        lanes->pitch[a] = (double)config->size[a] / (double)lanes->cells[a];
    }
    lanes->in_layer = lanes->cells[0] * lanes->cells[1];
    vf_plan_drift(config, config->flow == VF_FLOW_DRIFT ? lanes->speed : 0, lanes->start,
                  lanes->velocity);
    if (config->flow == VF_FLOW_ROTATE || config->flow == VF_FLOW_VORTEX)
        return plan_rings(lanes);
    if (config->flow != VF_FLOW_SHEAR)
        return VF_OK;
    lanes->velocity[1] = SEAM_CROSSING * config->spacing;
    if (4 * lanes->speed >= (double)lanes->size[0])
        return vf_fail(VF_ERROR_INPUT,
                       "the sheared seam would slide half a period or more in a frame; make the "
                       "move less than %g spacings, or the box longer along x",
                       (double)lanes->size[0] / (4 * config->spacing));
    return VF_OK;
}
