/* Holds a slab's flags, owners and values, with halos from the ranks before and after it. */
#include "surfacer.h"

/* Some memory for each layer from -VF_HALO_LAYERS on. */
typedef struct {
    char *data;
    size_t bytes;
} layer_memory;

typedef layer_memory layer_finder(vf_surfacer *s, void *array, int64_t layer);

/* Sends a layer one way along the slabs, and takes one from the other side. */
static void pass(vf_tracker *t, int way, layer_memory sent, layer_memory received)
{
    if (vf_is_split(t))
        vf_pass_along(t, &t->field.clusters, way, sent.data, (int64_t)sent.bytes, received.data,
                      (int64_t)received.bytes, 1);
    else
        vf_copy(t->device, received.data, sent.data, received.bytes);
}

/* A thin slab passes on what it has just been given. */
static void fill_halos(vf_surfacer *s, layer_finder *find, void *array)
{
    vf_tracker *t = s->tracker;
    if (!vf_is_split(t) && !s->args.held.tiling.periodic[2])
        return;
    for (int depth = 0; depth < VF_HALO_LAYERS; depth++)
        for (int way = -1; way <= 1; way += 2) {
            const int64_t given = way < 0 ? depth : t->layers - 1 - depth;
            layer_memory sent = {0}, received = {0};
            if (t->layers > 0 && s->device->status == VF_OK) {
                sent = find(s, array, given);
                received = find(s, array, given - way * t->layers);
            }
            pass(t, way, sent, received);
        }
}

static layer_memory find_bits(vf_surfacer *s, void *bits, int64_t layer)
{
    const vf_held_sites *held = &s->args.held;
    return (layer_memory){(char *)((uint64_t *)bits + vf_row_start(held, 0, layer)),
                          (size_t)held->layer_words * sizeof(uint64_t)};
}

static layer_memory find_owners(vf_surfacer *s, void *owners, int64_t layer)
{
    const vf_held_sites *held = &s->args.held;
    const uint32_t first = vf_read_end(s->device, held->first_run, vf_row_start(held, 0, layer));
    const uint32_t end = vf_read_end(s->device, held->first_run, vf_row_start(held, 0, layer + 1));
    return (layer_memory){(char *)((uint64_t *)owners + first), (end - first) * sizeof(uint64_t)};
}

static layer_memory find_values(vf_surfacer *s, void *halos, int64_t layer)
{
    const vf_held_values *values = &s->args.values;
    const int64_t *size = s->args.held.tiling.size, layers = s->args.held.layers;
    const size_t value_bytes = vf_type_size(values->type), rows = (size_t)size[1];
    const size_t width = (size_t)size[0] * value_bytes,
                 stride = (size_t)values->stride * value_bytes;
    if (layer < 0 || layer >= layers) {
        const int64_t slot = layer + VF_HALO_LAYERS - (layer < 0 ? 0 : layers);
        return (layer_memory){(char *)halos + (size_t)slot * rows * width, rows * width};
    }
    char *own = (char *)values->slab + (size_t)layer * rows * stride; /* only to be read */
    if (stride == width || rows == 1)
        return (layer_memory){own, rows * width};
    char *packed = vf_reserve_bytes(s->device, &s->buffers.packed, rows * width);
    for (size_t row = 0; packed && row < rows; row++)
        vf_copy(s->device, packed + row * width, own + row * stride, width);
    return (layer_memory){packed, rows * width};
}

static int64_t held_words(const vf_held_sites *held)
{
    return held->empty_row + held->lattice.row_words;
}

/* Copies the slab's bits between empty halos. */
static uint64_t *copy_bits(vf_surfacer *s, vf_buffer *buffer, const uint64_t *own)
{
    const vf_held_sites *held = &s->args.held;
    const size_t first = (size_t)vf_row_start(held, 0, 0);
    const size_t end = (size_t)vf_row_start(held, 0, held->layers);
    uint64_t *bits = VF_RESERVE(s->device, buffer, uint64_t, held_words(held));
    if (s->device->status != VF_OK)
        return bits;
    vf_fill(s->device, bits, 0, first * sizeof *bits);
    vf_copy(s->device, bits + first, own, (end - first) * sizeof *bits);
    vf_fill(s->device, bits + end, 0, ((size_t)held_words(held) - end) * sizeof *bits);
    return bits;
}

static const uint64_t *hold_bits(vf_surfacer *s, vf_buffer *buffer, const uint64_t *own)
{
    uint64_t *bits = copy_bits(s, buffer, own);
    fill_halos(s, find_bits, bits);
    return bits;
}

static vf_held_sites describe_sites(const vf_tracker *t, bool any_percolate)
{
    vf_held_sites held = {.lattice = {.row_words = (uint32_t)t->row_words, .dim = t->config.dim},
                          .tiling = vf_tiling_of(t),
                          .first_layer = t->first_layer,
                          .layers = t->layers,
                          .layer_words = t->layer_rows * t->row_words};
    const vf_tiling flat = held.tiling;
    if (t->config.dim == 2)
        held.tiling = (vf_tiling){.size = {flat.size[0], 1, flat.size[1]},
                                  .xz = flat.xy,
                                  .periodic = {flat.periodic[0], false, flat.periodic[1]}};
    held.empty_row = vf_row_start(&held, 0, t->layers + VF_HALO_LAYERS);
    held.sheared = vf_is_sheared(&held.tiling);
    held.flags_join =
        !t->config.face_connectivity && !t->config.labelled && t->config.separate == 0;
    held.seams_may_part = any_percolate || held.sheared;
    return held;
}

void vf_hold_sites(vf_surfacer *s, bool any_percolate)
{
    vf_tracker *t = s->tracker;
    vf_device *device = s->device;
    vf_held_sites *held = &s->args.held;
    *held = describe_sites(t, any_percolate);
    if (held_words(held) > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "one rank's slab and halos have over 2^37 sites; use more ranks");
    const bool any_size = t->config.min_size == 1 && t->config.max_size == INT64_MAX;
    vf_body_args a = {.found = t->field.clusters,
                      .knows_clusters = !t->config.labelled,
                      .keeps_unowned = any_size};
    const vf_sites *sites = &a.found.sites;
    const vf_range strands = t->layers > 0 ? sites->strands : vf_up_to(0);
    held->lattice.flags = a.flags = copy_bits(s, &s->buffers.flags, sites->lattice.flags);
    a.held = *held;
    vf_drop_refused_strands(device, &a, any_size ? vf_up_to(0) : strands);
    fill_halos(s, find_bits, a.flags);
    if (t->config.labelled || t->config.separate > 0)
        held->lattice.starts = hold_bits(s, &s->buffers.starts, sites->lattice.starts);

    const vf_range words = vf_up_to(held_words(held));
    held->first_run = VF_RESERVE(device, &s->buffers.first_run, uint32_t, words.bound);
    a.held = *held;
    vf_count_held_runs(device, &a, words);
    const uint32_t runs = vf_scan_total(device, held->first_run, words);
    held->owners = a.held.owners = VF_RESERVE(device, &s->buffers.owners, uint64_t, runs);
    vf_name_held_runs(device, &a, strands);
    fill_halos(s, find_owners, held->owners);
    if (!s->config.without_measures) {
        const vf_mentions named = VF_LINK_MENTIONS(held->owners, runs);
        vf_plan_ghosts(&t->router, t->now->ends, &named, 1, &t->now->ghosts);
    }
}

/* A sample spares most fields the launch of a thread for every piece. */
static vf_levels survey_levels(vf_surfacer *s)
{
    enum { SAMPLE_STRIDE = 251 };
    const vf_tracker *t = s->tracker;
    vf_surface_args *a = &s->args;
    a->levels = VF_RESERVE(s->device, &s->buffers.levels, vf_levels, 0);
    a->sites_at_once = s->device->is_gpu ? 64 : 4096;
    const int64_t pieces =
        t->layers * t->layer_rows * ((t->config.size[0] - 1) / a->sites_at_once + 1);
    vf_levels levels = {0};
    vf_fill(s->device, a->levels, 0, sizeof levels);
    for (a->survey_stride = SAMPLE_STRIDE; a->survey_stride > 0 && !levels.has_third;
         a->survey_stride /= SAMPLE_STRIDE) {
        vf_survey_levels(s->device, a, vf_up_to(pieces / a->survey_stride));
        vf_download(s->device, &levels, a->levels, sizeof levels);
    }
    return levels;
}

/* The same on all ranks. */
static bool has_two_values(vf_surfacer *s)
{
    vf_tracker *t = s->tracker;
    const vf_levels mine = survey_levels(s);
    const vf_levels *all = vf_gather(&t->ranks, &mine, sizeof mine);
    bool has_third = !all;
    for (int inside = 0; inside < 2; inside++) {
        uint64_t highest = 0, not_lowest = 0;
        for (int r = 0; all && r < t->ranks.size; r++) {
            highest = VF_MAX(highest, all[r].highest[inside]);
            not_lowest = VF_MAX(not_lowest, all[r].not_lowest[inside]);
            has_third |= all[r].has_third;
        }
        has_third |= highest > ~not_lowest;
    }
    return !has_third;
}

void vf_hold_values(vf_surfacer *s, const vf_field *field)
{
    vf_tracker *t = s->tracker;
    const size_t layer_bytes =
        (size_t)(t->layer_rows * t->config.size[0]) * vf_type_size(field->type);
    void *halos = vf_reserve_bytes(s->device, &s->buffers.halos, 2 * layer_bytes * VF_HALO_LAYERS);
    s->args.values = (vf_held_values){
        .slab = field->data,
        .halos = halos,
        .type = field->type,
        .bytes = (int64_t)vf_type_size(field->type),
        .stride = field->row_stride ? field->row_stride : t->config.size[0],
        .fluid = t->has_mask ? hold_bits(s, &s->buffers.fluid, t->field.mask.bits.data) : NULL,
        .threshold = t->config.threshold,
        .below = t->config.below};
    s->args.values.jump = t->config.labelled || has_two_values(s);
    if (!s->args.values.jump)
        fill_halos(s, find_values, halos);
}
