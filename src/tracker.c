/* Makes and destroys trackers. */
#include "tracker.h"

#include "gpu.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_SITES_ALONG (INT64_C(1) << 28)
#define MOST_SITES 0x1p48
#define MOST_SPACING_RATIO 1e6
#define MOST_REACH 1000

void vf_even_slab(int64_t length, int rank, int ranks, int64_t *first, int64_t *count)
{
    *first = (int64_t)((vf_int128)length * rank / ranks);
    *count = (int64_t)((vf_int128)length * (rank + 1) / ranks) - *first;
}

static bool is_of_points(const vf_tracker_config *c)
{
    return c->size[0] == 0 && c->size[1] == 0 && (c->dim == 2 || c->size[2] == 0);
}

static vf_status check_field(const vf_tracker_config *c)
{
    double sites = 1;
    for (int k = 0; k < c->dim; k++) {
        if (c->size[k] < 1 || c->size[k] > MOST_SITES_ALONG)
            return vf_fail(VF_ERROR_INPUT,
                           "the size along %c is %" PRId64 "; it must be from 1 to 2^28", "xyz"[k],
                           c -> size[k]);
        if (c->periodic[k] && c->walls[k])
            return vf_fail(VF_ERROR_INPUT, "axis %c cannot be both periodic and walled", "xyz"[k]);
        sites *= (double)c->size[k];
    }
    if (sites > MOST_SITES)
        return vf_fail(VF_ERROR_INPUT, "the field has %g sites; the limit is 2^48", sites);
    if (isnan(c->threshold))
        return vf_fail(VF_ERROR_INPUT, "the threshold is NaN");
    if (c->min_size < 0 || c->max_size < 0 || (c->max_size > 0 && c->max_size < c->min_size))
        return vf_fail(VF_ERROR_INPUT, "no droplet can have from %" PRId64 " to %" PRId64 " sites",
                       c->min_size, c->max_size);
    return VF_OK;
}

static vf_status check_method(const vf_tracker_config *c)
{
    if ((unsigned)c->neighbours >= VF_NEIGHBOUR_RULES || (unsigned)c->matching > VF_MATCH_NEAREST)
        return vf_fail(VF_ERROR_INPUT, "the rule for neighbours or for matching is unknown");
    const char *rule = vf_neighbours_name(c->neighbours);
    const bool digital = c->neighbours == VF_NEIGHBOURS_DIGITAL;
    if (is_of_points(c) && (digital || c->neighbours == VF_NEIGHBOURS_CONTACT))
        return vf_fail(VF_ERROR_INPUT,
                       "the rule %s needs a field; points take delaunay, or laguerre if they have "
                       "radii",
                       rule);
    if (digital && c->dim == 3)
        return vf_fail(VF_ERROR_INPUT, "the rule digital is for 2D; a volume takes delaunay, "
                                       "laguerre or contact");
    if (!(c->gap >= 0 && c->gap <= MOST_REACH && c->separate >= 0 && c->separate <= MOST_REACH))
        return vf_fail(VF_ERROR_INPUT, "gap and separate must be from 0 to %d", MOST_REACH);
    if (is_of_points(c) && (c->labelled || c->separate > 0))
        return vf_fail(VF_ERROR_INPUT, "only a field can be labelled or separated");
    if (c->labelled && (c->separate > 0 || c->below))
        return vf_fail(VF_ERROR_INPUT, "labelled droplets are the positive values, and apart "
                                       "already; leave out `below` and `separate`");
    return VF_OK;
}

/* Checks the config, and fills in its defaults. */
static vf_status complete_config(vf_tracker_config *c)
{
    if (c->dim != 2 && c->dim != 3)
        return vf_fail(VF_ERROR_INPUT, "dim must be 2 or 3, not %d", c->dim);
    if (!(c->max_move >= 0))
        return vf_fail(VF_ERROR_INPUT, "max_move must be positive, not %g", c->max_move);
    for (int k = 0; k < 3; k++) {
        if (k >= c->dim || c->spacing[k] == 0)
            c->spacing[k] = k == 0 ? 1 : c->spacing[0];
        const double ratio = c->spacing[k] / c->spacing[0];
        if (!(c->spacing[k] > 0 && ratio <= MOST_SPACING_RATIO && ratio >= 1 / MOST_SPACING_RATIO))
            return vf_fail(VF_ERROR_INPUT,
                           "the spacing along %c is %g; it must be positive, and within a factor "
                           "of 10^6 of that along x",
                           "xyz"[k], c -> spacing[k]);
    }
    vf_status status = check_method(c);
    if (status == VF_OK && !is_of_points(c))
        status = check_field(c);
    if (c->dim == 2) {
        c->size[2] = !is_of_points(c);
        c->periodic[2] = c->walls[2] = false;
    }
    c->min_size = VF_MAX(c->min_size, 1);
    c->max_size = c->max_size ? c->max_size : INT64_MAX;
    c->max_move = c->max_move > 0 ? c->max_move : INFINITY;
    return status;
}

static bool init_state(vf_tracker *t, vf_state *state)
{
    const size_t ranks = (size_t)t->ranks.size;
    state->ends = calloc(ranks, sizeof *state->ends);
    state->id_splitters = calloc(ranks, sizeof *state->id_splitters);
    state->slabs = calloc(ranks, sizeof *state->slabs);
    state->counts = VF_RESERVE(t->device, &state->buffers.counts, vf_counts, 0);
    vf_fill(t->device, state->counts, 0, sizeof *state->counts);
    return state->ends && state->id_splitters && state->slabs &&
           vf_route_init(&state->spread, t->ranks.size) &&
           vf_route_init(&state->ghosts.route, t->ranks.size);
}

static void free_state(vf_device *device, vf_state *state)
{
    free(state->ends);
    free(state->id_splitters);
    free(state->slabs);
    vf_route_free(device, &state->spread);
    vf_ghosts_free(device, &state->ghosts);
    vf_release_all(device, &state->graph, sizeof state->graph);
    vf_release_all(device, &state->cells, sizeof state->cells);
    vf_release_all(device, &state->buffers, sizeof state->buffers);
}

static void init_members(vf_tracker *t, vf_context *context, const vf_exchange *exchange)
{
    vf_device *device = &context->device;
    t->context = context;
    t->device = t->tallies.device = device;
    t->of_points = is_of_points(&t->config);
    t->past = &t->states[0];
    t->now = &t->states[1];
    bool made = vf_ranks_init(&t->ranks, context, exchange);
    made &= vf_router_init(&t->router, &t->ranks, &t->sorter);
    made &= vf_route_init(&t->route, exchange->size);
    made &= init_state(t, t->past) && init_state(t, t->now);
    t->layer_ends = calloc((size_t)exchange->size, sizeof *t->layer_ends);
    t->host_counts =
        device->is_gpu ? device->gpu->pin(device, sizeof(vf_counts)) : calloc(1, sizeof(vf_counts));
    if (!made || !t->layer_ends || !t->host_counts)
        VF_DEVICE_FAIL(device, VF_ERROR_MEMORY, "too little memory for a tracker");
}

/* What must be alike on all ranks, and then each one's slab. */
typedef struct {
    double shared[22];
    int64_t first, count;
} terms;

static void agree_on_slabs(vf_tracker *t)
{
    const vf_tracker_config *c = &t->config;
    const int64_t length = c->size[c->dim - 1];
    terms mine = {{c->dim, c->below, c->face_connectivity, c->measure_cells,
                   t->of_points ? 0 : c->threshold, (double)c->min_size, (double)c->max_size,
                   c->max_move, c->neighbours, c->matching, c->gap, c->labelled, c->separate},
                  c->slab_first,
                  c->slab_count};
    for (int k = 0; k < 3; k++) {
        mine.shared[13 + k] = (double)c->size[k];
        mine.shared[16 + k] = c->periodic[k] + 2 * c->walls[k];
        mine.shared[19 + k] = c->spacing[k];
    }
    if (!c->own_slab || t->of_points)
        vf_even_slab(length, t->ranks.rank, t->ranks.size, &mine.first, &mine.count);
    const terms *all = vf_gather(&t->ranks, &mine, sizeof mine);
    int64_t end = 0;
    for (int r = 0; all && r < t->ranks.size; r++) {
        for (size_t i = 0; i < sizeof mine.shared / sizeof *mine.shared; i++)
            if (all[r].shared[i] != all[0].shared[i])
                VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT, "ranks 0 and %d have different configs",
                               r);
        if (all[r].count < 0 || all[r].count > length - end ||
            (all[r].count > 0 && all[r].first != end) ||
            (r == t->ranks.size - 1 && end + all[r].count != length)) {
            VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                           "the slabs must cover the %" PRId64 " layers in rank order, but rank "
                           "%d has %" PRId64 " from %" PRId64 " on",
                           length, r, all[r].count, all[r].first);
            return;
        }
        t->first_layer = r == t->ranks.rank ? end : t->first_layer;
        end += all[r].count;
        t->layer_ends[r] = (uint64_t)end;
    }
    t->layers = mine.count;
    t->layer_rows = c->dim == 3 ? c->size[1] : 1;
    t->row_words = (c->size[0] + 63) / 64;
    if (all && (t->layers + 1) * t->layer_rows * t->row_words > INT32_MAX)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "one rank's slab has over 2^37 sites; use more ranks");
}

vf_status vf_tracker_open(vf_context *context, const vf_exchange *exchange,
                          const vf_tracker_config *config, vf_tracker **tracker)
{
    vf_tracker_config chosen = config ? *config : (vf_tracker_config){0};
    vf_tracker *t = calloc(1, sizeof *t);
    vf_device *device = vf_enter(context);
    if (!config || !tracker)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "a tracker needs a config and a place to be put");
    else if (device->status == VF_OK)
        device->status = complete_config(&chosen);
    if (t) {
        t->config = chosen;
        init_members(t, context, exchange);
    } else {
        VF_DEVICE_FAIL(device, VF_ERROR_MEMORY, "too little memory for a tracker");
    }
    device->status = vf_agree(exchange, device->status);
    if (t && device->status == VF_OK) {
        agree_on_slabs(t);
        vf_all_well(&t->ranks);
    }
    const vf_status status = vf_leave(context);
    if (tracker)
        *tracker = status == VF_OK ? t : NULL;
    if (status != VF_OK || !tracker)
        vf_tracker_destroy(t);
    return status;
}

vf_status vf_tracker_create(vf_context *context, const vf_tracker_config *config,
                            vf_tracker **tracker)
{
    if (context)
        return vf_tracker_open(context, context->exchange, config, tracker);
    if (tracker)
        *tracker = NULL;
    return vf_fail(VF_ERROR_INPUT, "a tracker needs a context");
}

void vf_tracker_destroy(vf_tracker *t)
{
    if (!t)
        return;
    vf_device *device = vf_enter(t->context);
    vf_forget_recordings(t);
    free_state(device, &t->states[0]);
    free_state(device, &t->states[1]);
    vf_route_free(device, &t->route);
    vf_router_free(&t->router);
    vf_ranks_free(&t->ranks);
    vf_free_field(t);
    vf_release_all(device, &t->track, sizeof t->track);
    vf_release_all(device, &t->rule.buffers, sizeof t->rule.buffers);
    vf_release_all(device, &t->samples.buffers, sizeof t->samples.buffers);
    vf_release_all(device, &t->sorter, sizeof t->sorter);
    vf_release_all(device, &t->held_graph, sizeof t->held_graph);
    vf_release_all(device, &t->buffers, sizeof t->buffers);
    vf_release_all(&t->context->host, &t->host, sizeof t->host);
    if (device->is_gpu)
        device->gpu->unpin(t->host_counts);
    else
        free(t->host_counts);
    vf_leave(t->context);
    free(t->layer_ends);
    free(t);
}

void vf_tracker_slab(const vf_tracker *t, int64_t *first, int64_t *count)
{
    *first = t ? t->first_layer : 0;
    *count = t ? t->layers : 0;
}
