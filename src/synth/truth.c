/* What was planted in a synthetic foam. It follows from the squeezes, with no geometric test. */
#include "synth.h"

#include <inttypes.h>

/* Returns false if the block swaps nothing between this frame and the one before. */
static bool swap_of_block(const vf_lattice *lattice, const int64_t block[3], int64_t frame,
                          vf_foam_swap *swap)
{
    if (frame < 1)
        return false;
    const vf_block_state now = vf_block_at(lattice, block, frame);
    const bool swapped = now.phase == VF_SWAPPED;
    if (swapped == (vf_block_at(lattice, block, frame - 1).phase == VF_SWAPPED))
        return false;
    if (!swap)
        return true;

    double sum[3] = {0};
    for (int c = 0; c < 4; c++) {
        double *centre = (c < 2) == swapped ? swap->lost[c % 2] : swap->gained[c % 2];
        int64_t node[3], inside[3];
        for (int a = 0; a < 3; a++) {
            node[a] = block[a] * lattice->block_nodes[a] + now.squeeze->corner[c][a];
            inside[a] = vf_lattice_wrap(node[a], 2 * lattice->cells[a]);
        }
        vf_planted_centre(lattice, inside, frame, centre);
        for (int a = 0; a < 3; a++) {
            sum[a] += centre[a] + (double)(node[a] - inside[a]) * lattice->half_cell[a];
            centre[a] = vf_lattice_fold(lattice, a, centre[a]);
        }
    }
    for (int a = 0; a < 3; a++)
        swap->place[a] = vf_lattice_fold(lattice, a, sum[a] / 4);
    return true;
}

/* Counts the swaps, and writes them unless `swaps` is NULL. */
static int64_t list_swaps(const vf_lattice *lattice, int64_t frame, vf_foam_swap *swaps)
{
    int64_t count = 0, block[3];
    for (block[2] = 0; block[2] < lattice->blocks[2]; block[2]++)
        for (block[1] = 0; block[1] < lattice->blocks[1]; block[1]++)
            for (block[0] = 0; block[0] < lattice->blocks[0]; block[0]++)
                count += swap_of_block(lattice, block, frame, swaps ? swaps + count : NULL);
    return count;
}

void vf_foam_swaps(const vf_foam *foam, int64_t frame, vf_foam_swap *swaps)
{
    list_swaps(&foam->lattice, frame, swaps);
}

vf_frame vf_foam_counts(const vf_foam *foam, int64_t frame)
{
    if (foam->config.flow != VF_FLOW_GENTLE)
        return (vf_frame){.frame = frame, .droplets = foam->lanes.in_layer * foam->lanes.cells[2]};
    const vf_lattice *lattice = &foam->lattice;
    const int64_t droplets = 2 * lattice->cells[0] * lattice->cells[1] * lattice->cells[2];
    const int64_t neighbours = lattice->dim == 2 ? 6 : 14;
    const int64_t swaps = list_swaps(lattice, frame, NULL);
    return (vf_frame){.frame = frame,
                      .droplets = droplets,
                      .links = droplets * neighbours / 2,
                      .lost = swaps,
                      .gained = swaps,
                      .events = swaps,
                      .events_of_kind[VF_EVENT_T1] = swaps};
}

void vf_foam_centres(const vf_foam *foam, int64_t frame, double (*centres)[3])
{
    const int64_t count = vf_foam_counts(foam, 0).droplets;
    for (int64_t id = 0; id < count; id++) {
        if (foam->config.flow != VF_FLOW_GENTLE) {
            vf_lane_droplet(&foam->lanes, id, frame, centres[id]);
            continue;
        }
        int64_t node[3];
        vf_node_of_ball(&foam->lattice, 0, id, node);
        vf_planted_centre(&foam->lattice, node, frame, centres[id]);
        for (int a = 0; a < 3; a++)
            centres[id][a] = vf_lattice_fold(&foam->lattice, a, centres[id][a]);
    }
}

double vf_foam_shear(const vf_foam *foam, int64_t frame)
{
    return vf_lanes_shear(&foam->lanes, frame);
}

static bool is_planted(const vf_lattice *lattice, int64_t frame, const double place[3])
{
    int64_t node[3] = {0}, block[3];
    int local[3];
    for (int a = 0; a < VF_MIN(lattice->dim, 3); a++)
        node[a] = llround((place[a] - vf_lattice_drift(lattice, a, frame)) / lattice->half_cell[a]);
    vf_foam_swap swap;
    if (!vf_block_of(lattice, node, block, local) || !swap_of_block(lattice, block, frame, &swap))
        return false;
    double miss[3];
    for (int a = 0; a < 3; a++)
        miss[a] = remainder(place[a] - swap.place[a], (double)lattice->size[a]);
    return vf_length3(miss) <= VF_FOAM_BLUR;
}

static vf_status check_places(const vf_lattice *lattice, int64_t frame, const vf_table *events)
{
    const double *x = vf_table_column(events, "x"), *y = vf_table_column(events, "y");
    const double *z = vf_table_column(events, "z");
    if (events->rows > 0 && (!x || !y))
        return vf_fail(VF_ERROR_INPUT, "vf_foam_check needs a table of events");
    for (int64_t row = 0; row < events->rows; row++) {
        const double place[3] = {x[row], y[row], z ? z[row] : 0};
        if (!is_planted(lattice, frame, place))
            return vf_fail(VF_ERROR_INPUT,
                           "frame %" PRId64 " has an event at (%g, %g, %g), but none was planted",
                           frame, place[0], place[1], place[2]);
    }
    return VF_OK;
}

vf_status vf_foam_check(const vf_foam *foam, const vf_frame *found, const vf_table *events)
{
    if (!foam || !found)
        return vf_fail(VF_ERROR_INPUT, "vf_foam_check needs a foam and a frame");
    const vf_frame planted = vf_foam_counts(foam, found->frame);
    const struct {
        const char *name;
        int64_t found, planted;
    } counts[] = {
        {"droplets", found->droplets, planted.droplets},
        {"percolating clusters", found->percolating, planted.percolating},
        {"links", found->links, planted.links},
        {"lost links", found->lost, planted.lost},
        {"gained links", found->gained, planted.gained},
        {"events", found->events, planted.events},
        {"t1 events", found->events_of_kind[VF_EVENT_T1], planted.events_of_kind[VF_EVENT_T1]},
    };
    const bool gentle = foam->config.flow == VF_FLOW_GENTLE;
    const size_t known = gentle ? sizeof counts / sizeof *counts : 2;
    for (size_t i = 0; i < known; i++)
        if (counts[i].found != counts[i].planted)
            return vf_fail(VF_ERROR_INPUT,
                           "frame %" PRId64 " has %" PRId64 " %s, but %" PRId64 " were planted",
                           found->frame, counts[i].found, counts[i].name, counts[i].planted);
    return events && gentle ? check_places(&foam->lattice, found->frame, events) : VF_OK;
}
