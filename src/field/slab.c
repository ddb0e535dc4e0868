/* The part of a field that a rank labels: its slab, and the next layer as a halo. */
#include "tracker.h"

/* The nearest rank in one direction that has layers, or -1. */
static int rank_beside(const vf_tracker *t, int way)
{
    const int ranks = t->ranks.size;
    const bool periodic = t->config.periodic[t->config.dim - 1];
    for (int step = 1; vf_is_split(t) && t->layers > 0 && step <= ranks; step++) {
        const int unwrapped = t->ranks.rank + way * step, r = (unwrapped + ranks) % ranks;
        if (r != unwrapped && !periodic)
            break;
        if (t->layer_ends[r] > (r > 0 ? t->layer_ends[r - 1] : 0))
            return r;
    }
    return -1;
}

static vf_sites describe_sites(const vf_tracker *t)
{
    const vf_tracker_config *c = &t->config;
    const int last = c->dim - 1;
    vf_sites sites = {.lattice = {.flags = t->now->field.buffers.flags.data,
                                  .row_words = (uint32_t)t->row_words,
                                  .diagonal = !c->face_connectivity,
                                  .dim = c->dim},
                      .tiling = vf_tiling_of(t),
                      .own_rows = (uint32_t)(last == 1 ? t->layers : c->size[1]),
                      .own_planes = (uint32_t)(last == 1 ? 1 : t->layers),
                      .own_words = (uint32_t)(t->layers * t->layer_rows * t->row_words)};
    for (int k = 0; k < 3; k++) {
        sites.lattice.wraps[k] = c->periodic[k] && (k == 0 || !vf_is_sheared(&sites.tiling));
        sites.lattice.size[k] = (uint32_t)c->size[k];
    }
    sites.origin[last] = t->first_layer;
    sites.lattice.wraps[last] &= !vf_is_split(t);
    return sites;
}

void vf_choose_as_configured(const vf_tracker *t, vf_label_args *a)
{
    a->min_size = t->config.min_size;
    a->max_size = t->config.max_size;
    a->keeps_percolating = false;
}

vf_label_args vf_describe_slab(const vf_tracker *t, bool labelled)
{
    const vf_tracker_config *c = &t->config;
    vf_label_args a = {.sites = describe_sites(t),
                       .counts = t->now->counts,
                       .masked = t->now->field.buffers.flags.data,
                       .fluid = t->field.mask.bits.data,
                       .split = vf_is_split(t),
                       .rank = t->ranks.rank,
                       .previous_rank = rank_beside(t, -1),
                       .next_rank = rank_beside(t, 1),
                       .layer_words = (uint32_t)(t->layer_rows * t->row_words)};
    for (int k = 0; k < c->dim; k++)
        a.cuts[k] = !c->periodic[k] && !c->walls[k];
    a.sites.lattice.starts = labelled ? t->now->field.buffers.starts.data : NULL;
    a.labelled = labelled;
    a.joins_runs = labelled || vf_is_sheared(&a.sites.tiling);
    /* Strands and contacts must not run straight into a halo that lies askew. */
    const bool askew = a.joins_runs && a.next_rank >= 0 && a.next_rank <= a.rank;
    a.halo_layer = (uint32_t)t->layers + askew;
    a.sites.lattice.size[c->dim - 1] = a.halo_layer + (a.next_rank >= 0);
    vf_choose_as_configured(t, &a);
    return a;
}

int64_t vf_words_with_halo(const vf_tracker *t)
{
    return (t->layers + 2) * t->layer_rows * t->row_words;
}

void vf_pass_along(vf_tracker *t, const vf_label_args *a, int way, const void *from, int64_t sent,
                   void *to, int64_t received, size_t size)
{
    const int taker = way > 0 ? a->next_rank : a->previous_rank;
    const int giver = way > 0 ? a->previous_rank : a->next_rank;
    vf_route *route = &t->route;
    for (int r = 0; r <= t->ranks.size; r++) {
        route->send_offsets[r] = taker >= 0 && r > taker ? sent : 0;
        route->receive_offsets[r] = giver >= 0 && r > giver ? received : 0;
    }
    vf_swap_items(&t->ranks, from, route->send_offsets, to, route->receive_offsets, size);
}

void vf_exchange_layer(vf_tracker *t, const vf_label_args *a, uint64_t *bits)
{
    uint64_t *end = bits ? bits + a->sites.own_words : NULL;
    const size_t gap = (size_t)(a->halo_layer - t->layers) * a->layer_words;
    vf_fill(t->device, end, 0, gap * sizeof *end);
    vf_pass_along(t, a, -1, bits, a->layer_words, end ? end + gap : NULL, a->layer_words,
                  sizeof *bits);
}

typedef struct {
    vf_device *device;
    vf_label_args args;
} counting;

/* A word's strands and contacts depend on no later layer. */
static void count_own_strands(void *opaque)
{
    const counting *job = opaque;
    vf_count_strands_between(job->device, job->args, 0, job->args.sites.own_words);
}

void vf_count_strands_and_fetch_halo(vf_tracker *t, const vf_label_args *a, vf_range words)
{
    counting job = {t->device, *a};
    vf_defer_swaps(&t->ranks);
    vf_exchange_layer(t, a, a->masked);
    vf_finish_swaps_during(&t->ranks, count_own_strands, &job);
    vf_count_strands_between(t->device, *a, a->sites.own_words, words.bound);
}
