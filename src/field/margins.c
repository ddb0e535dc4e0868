/* Fetches the layers on both sides of a slab, from however many ranks hold them. */
#include "tracker.h"

static int64_t margin_rows(const vf_tracker *t, const vf_margins *margins)
{
    return margins->split && t->layers > 0 ? 2 * margins->depth * t->layer_rows : 0;
}

vf_margins vf_plan_margins(vf_tracker *t, const vf_sites *sites, int64_t depth)
{
    const vf_margins margins = {*sites, vf_is_split(t), t->layers, depth};
    if (!margins.split)
        return margins;
    const int64_t length = t->config.size[t->config.dim - 1], count = margin_rows(t, &margins);
    const size_t bytes = (size_t)count * sizeof(uint64_t);
    uint64_t *rows = vf_reserve_host(&t->ranks, &t->host.lists[0], bytes), ends[t->ranks.size];
    /* Layers beyond an end are wrapped too, and never looked at. */
    for (int64_t i = 0; rows && i < count; i++) {
        const int64_t nth = i / t->layer_rows;
        const int64_t layer = t->first_layer - depth + nth + (nth < depth ? 0 : t->layers);
        rows[i] =
            (uint64_t)((layer % length + length) % length * t->layer_rows + i % t->layer_rows);
    }
    for (int r = 0; r < t->ranks.size; r++)
        ends[r] = t->layer_ends[r] * (uint64_t)t->layer_rows;
    vf_ask(&t->router, ends, vf_upload(t->device, &t->buffers.keys, rows, bytes), count,
           &t->now->ghosts);
    return margins;
}

void *vf_reserve_with_margins(vf_tracker *t, const vf_margins *margins, vf_buffer *buffer,
                              size_t row_bytes)
{
    const size_t rows = (size_t)(t->layers * t->layer_rows + margin_rows(t, margins));
    return vf_reserve_bytes(t->device, buffer, rows * row_bytes + 1);
}

void vf_fetch_margins(vf_tracker *t, const vf_margins *margins, void *rows, size_t row_bytes)
{
    if (!margins->split)
        return;
    vf_ghosts *ghosts = &t->now->ghosts;
    vf_buffer *buffer = &ghosts->buffers.items;
    const void *asked = vf_pick_items(t->device, rows, row_bytes, ghosts->buffers.asked.data,
                                      ghosts->route.received, buffer);
    const void *fetched = vf_answer(&t->router, &ghosts->route, asked, row_bytes, buffer);
    if (t->device->status == VF_OK && t->layers > 0)
        vf_copy(t->device, (char *)rows + (size_t)(t->layers * t->layer_rows) * row_bytes, fetched,
                (size_t)margin_rows(t, margins) * row_bytes);
}
