/* Fetches the layers of the mask that lie round a rank's slab. */
#include "tracker.h"

/* The layers of the mask that the cells of this rank's slab can lie on. */
static void find_mask_window(const vf_tracker *t, int64_t *first, int64_t *layers)
{
    const int last = t->config.dim - 1;
    const int64_t length = t->config.size[last];
    const int64_t margin = (int64_t)fmin(t->now->search.slab.band, (double)length) + 3;
    *first = t->first_layer - margin;
    int64_t end = t->first_layer + t->layers + margin;
    if (!t->config.periodic[last] || end - *first >= length) {
        *first = t->config.periodic[last] ? 0 : VF_MAX(*first, 0);
        end = t->config.periodic[last] ? length : VF_MIN(end, length);
    }
    *layers = t->layers > 0 ? end - *first : 0;
    *first = (*first + length) % length;
}

static void fetch_mask_window(vf_tracker *t)
{
    const int64_t length = t->config.size[t->config.dim - 1];
    const size_t bytes = (size_t)t->mask_layers * sizeof(uint64_t);
    uint64_t *layers = vf_reserve_host(&t->ranks, &t->host.lists[0], bytes);
    for (int64_t i = 0; layers && i < t->mask_layers; i++)
        layers[i] = (uint64_t)((t->mask_first + i) % length);
    vf_ghosts *ghosts = &t->now->ghosts;
    const uint32_t *asked =
        vf_ask(&t->router, t->layer_ends, vf_upload(t->device, &t->buffers.keys, layers, bytes),
               t->mask_layers, ghosts);
    const size_t size = (size_t)(t->layer_rows * t->row_words) * sizeof(uint64_t);
    const void *answers = vf_pick_items(t->device, t->field.mask.bits.data, size, asked,
                                        ghosts->route.received, &ghosts->buffers.items);
    vf_answer(&t->router, &ghosts->route, answers, size, &t->buffers.mask_window);
}

vf_mask vf_hold_mask(vf_tracker *t)
{
    vf_mask mask = {.fluid = t->has_mask ? t->field.mask.bits.data : NULL};
    memcpy(mask.size, t->config.size, sizeof mask.size);
    if (!t->has_mask || !vf_is_split(t))
        return mask;
    int64_t first, layers;
    find_mask_window(t, &first, &layers);
    const bool grows = layers > t->mask_layers, *all = vf_gather(&t->ranks, &grows, sizeof grows);
    if (grows) {
        t->mask_first = first;
        t->mask_layers = layers;
    }
    if (all && memchr(all, true, (size_t)t->ranks.size))
        fetch_mask_window(t);
    if (!vf_all_well(&t->ranks))
        t->mask_layers = 0;
    mask.fluid = t->buffers.mask_window.data;
    mask.first_layer = t->mask_first;
    return mask;
}
