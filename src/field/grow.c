/* Grows numbered cores back over the droplet phase, and takes the result in as labelled rows. */
#include "tracker.h"

#include <stdlib.h>

/* Across faces first, then edges, then corners; each kind in raster order. */
static void list_steps(const vf_lattice *lattice, vf_core_args *a)
{
    for (int axes = 1; axes <= (lattice->diagonal ? lattice->dim : 1); axes++)
        for (int way = 0; way < 27; way++) {
            const int8_t step[3] = {(int8_t)(way % 3 - 1), (int8_t)(way / 3 % 3 - 1),
                                    (int8_t)(way / 9 - 1)};
            if (abs(step[0]) + abs(step[1]) + abs(step[2]) == axes &&
                (lattice->dim == 3 || !step[2]))
                memcpy(a->steps[a->step_count++], step, sizeof step);
        }
}

static vf_core_args start_from_cores(vf_tracker *t, const vf_sites *cores)
{
    vf_device *device = t->device;
    const size_t words = cores->own_words, row_bytes = (size_t)t->config.size[0] * sizeof(uint32_t);
    vf_core_args a = {.slab = vf_plan_margins(t, cores, 1),
                      .free_sites = t->field.buffers.phase.data,
                      .grown = t->now->field.buffers.flags.data,
                      .fresh = VF_RESERVE(device, &t->field.buffers.background, uint64_t, words),
                      .queued_in = VF_RESERVE(device, &t->field.buffers.queued_in, uint32_t, words),
                      .growth = VF_RESERVE(device, &t->field.buffers.growth, vf_core_growth, 0)};
    a.labels = vf_reserve_with_margins(t, &a.slab, &t->field.buffers.labels, row_bytes);
    list_steps(&cores->lattice, &a);
    vf_fill(device, a.labels, 0, (size_t)(t->layers * t->layer_rows) * row_bytes);
    vf_fill(device, a.queued_in, 0, words * sizeof *a.queued_in);
    vf_paint_cores(device, &a, vf_up_to(cores->own_words));
    vf_fill(device, a.grown, 0, words * sizeof *a.grown);
    return a;
}

/* Settles the fresh sites, and queues the next round. Returns false if no rank had any. */
static bool settle_round(vf_tracker *t, vf_core_args *a, vf_range *queued)
{
    vf_device *device = t->device;
    vf_core_growth growth;
    a->round++;
    a->next_queue = VF_RESERVE(device, &t->field.buffers.queues[a->round % 2], uint32_t,
                               a->slab.sites.own_words);
    vf_fill(device, a->growth, 0, sizeof growth);
    vf_settle_sites(device, a, *queued);
    if (a->slab.split && t->layers > 0)
        vf_queue_outer_layers(device, a, vf_up_to(t->layer_rows * t->row_words));
    vf_download(device, &growth, a->growth, sizeof growth);
    a->queue = a->next_queue;
    *queued = vf_up_to(growth.queued);
    const bool grew = growth.grew, *all = vf_gather(&t->ranks, &grew, sizeof grew);
    return all && memchr(all, true, (size_t)t->ranks.size);
}

void vf_grow_cores(vf_tracker *t, const vf_sites *cores)
{
    const int64_t width = t->config.size[0];
    vf_core_args a = start_from_cores(t, cores);
    for (vf_range queued = vf_up_to(cores->own_words); settle_round(t, &a, &queued);) {
        vf_fetch_margins(t, &a.slab, a.grown, (size_t)t->row_words * sizeof *a.grown);
        vf_fetch_margins(t, &a.slab, a.labels, (size_t)width * sizeof *a.labels);
        vf_reach_sites(t->device, &a, queued);
    }
    const vf_flag_job rows = {.values = a.labels,
                              .type = VF_UINT32,
                              .width = width,
                              .stride = width,
                              .rows = t->layers * t->layer_rows,
                              .flags = a.grown};
    if (t->layers > 0)
        vf_take_keys(t, t->device, &rows, 0);
}
