/* Plans and builds the bins and the tree over the points that a rank holds. */
#include "tracker.h"

/* The side of a cube that holds `count` points on average, out of `total`. Axes along which the
 * points spread less than that do not count. */
static double side_holding(const vf_state *state, double count, int64_t total)
{
    const vf_space *space = &state->search.space;
    double side = 0;
    for (int round = 0; round < space->dim; round++) {
        double volume = count / (double)VF_MAX(total, 1);
        int axes = 0;
        for (int k = 0; k < space->dim; k++) {
            const double width = (state->high[k] - state->low[k]) * space->spacing[k];
            volume *= width > side ? width : 1;
            axes += width > side;
        }
        side = axes > 0 ? pow(volume, 1.0 / axes) : side;
    }
    return side > 0 ? side : 1;
}

double vf_mean_spacing(const vf_state *state, int64_t count)
{
    return side_holding(state, 1, count);
}

/* Narrows the bins to the layers that the slab and its band can fall in. */
static void hold_layers(const vf_search *search, vf_bins *bins)
{
    const vf_space *space = &search->space;
    const vf_slab *slab = &search->slab;
    const int last = space->dim - 1, size = bins->size[last];
    const double period = space->cell[last][last];
    const double margin = slab->band + 0x1p-30 * (fabs(slab->low) + fabs(slab->high) + period);
    const double low = slab->low - margin, high = slab->high + margin;
    const bool under = period > 0 && low < space->low[last];
    const bool over = period > 0 && high >= space->high[last];
    const int first = vf_bin_along(bins, last, under ? low + period : low);
    const int layers =
        vf_bin_along(bins, last, over ? high - period : high) - first + 1 + (under + over) * size;
    if (layers < size && !(under && over)) {
        bins->first_layer = first;
        bins->layers = layers;
    }
}

static vf_bins plan_bins(const vf_state *state, int64_t total)
{
    const vf_space *space = &state->search.space;
    const double side = side_holding(state, VF_POINTS_PER_BIN(space->dim), total);
    vf_bins bins = {.size = {1, 1, 1}, .spacing = vf_mean_spacing(state, total)};
    for (int k = 0; k < space->dim; k++) {
        const double width = state->high[k] - state->low[k];
        bins.size[k] = (int)fmax(1, width * space->spacing[k] / side);
        bins.origin[k] = state->low[k];
        bins.per_unit[k] = width > 0 ? bins.size[k] / width : 0;
    }
    bins.layers = bins.size[space->dim - 1];
    if (state->search.slab.split)
        hold_layers(&state->search, &bins);
    return bins;
}

/* Points come in no order of place. A GPU scatters them much faster into a window that fits its
 * cache, even though each window takes a pass over them. */
static void fill_bins(vf_tracker *t, vf_search_args *args, vf_range held)
{
    enum { WINDOW = 3 << 20, MOST_WINDOWS = 16 };
    const int64_t needed = 1 + held.bound / WINDOW;
    const int64_t windows =
        t->device->is_gpu && t->of_points && needed <= MOST_WINDOWS ? needed : 1;
    for (int64_t window = 1; window <= windows; window++) {
        args->window.begin = args->window.end;
        args->window.end = window < windows ? (uint32_t)(held.bound * window / windows) : VF_NONE;
        vf_fill_bins(t->device, args, held);
    }
}

void vf_build_bins(vf_tracker *t, vf_state *state)
{
    vf_device *device = t->device;
    const int64_t dim = t->config.dim, count = state->held.bound;
    vf_bins *bins = &state->search.bins;
    *bins = plan_bins(state, state == t->now ? t->expected : state->total);
    const int64_t cells = (int64_t)bins->layers * bins->size[0] * (dim == 3 ? bins->size[1] : 1);
    bins->cloud.at =
        VF_RESERVE(device, &state->buffers.bin_points, double, (count + VF_CLOUD_SLACK) * dim);
    bins->cloud.slots = VF_RESERVE(device, &state->buffers.bin_slots, uint32_t, count);
    bins->starts = VF_RESERVE(device, &state->buffers.bin_starts, uint32_t, cells);
    vf_search_args args = {.search = state->search,
                           .counts = t->now->counts,
                           .places = VF_RESERVE(device, &t->buffers.places, uint32_t, count)};
    vf_fill(device, bins->starts, 0, (size_t)cells * sizeof *bins->starts);
    vf_count_bins(device, &args, state->held);
    vf_scan(device, bins->starts, vf_up_to(cells), NULL);
    fill_bins(t, &args, state->held);
    vf_copy_into_bins(device, &args, state->held);
    bins->crowded = vf_settle(&t->tallies, VF_CROWDED_BINS).bound > 0;
}

static void rank_coordinates(vf_tracker *t, vf_search_args *args)
{
    const int64_t dim = t->config.dim, count = args->sort.count;
    args->places = VF_RESERVE(t->device, &t->buffers.places, uint32_t, dim * count);
    for (args->axis = 0; args->axis < dim; args->axis++) {
        vf_key_by_axis(t->device, args, vf_up_to(count));
        vf_sort(t->device, &args->sort);
        vf_rank_along_axis(t->device, args, vf_up_to(count));
    }
    args->rank_bits = vf_bits_for(count);
    args->curve_bits = VF_MIN(args->rank_bits, 63 / (int)dim);
}

void vf_build_tree(vf_tracker *t, vf_state *state)
{
    vf_device *device = t->device;
    const int64_t dim = t->config.dim, count = state->held.bound;
    vf_tree *tree = &state->search.tree;
    tree->points = state->held;
    tree->leaves = 1U << vf_bits_for(VF_MAX(count - 1, 0) / VF_LEAF_POINTS);
    tree->cloud.at = VF_RESERVE(device, &state->buffers.tree_points, double, dim *count);
    tree->cloud.slots = VF_RESERVE(device, &state->buffers.tree_slots, uint32_t, count);
    tree->nodes = VF_RESERVE(device, &state->buffers.tree_nodes, vf_node, 2LL * tree->leaves);

    const int *size = state->search.bins.size;
    vf_search_args args = {.search = state->search,
                           .sort = vf_plan_sort(device, &t->sorter, count, 64),
                           .curve_bits =
                               vf_bits_for(2LL * VF_MAX(size[0], VF_MAX(size[1], size[2])) - 1)};
    if (state->search.bins.crowded || args.curve_bits > 63 / dim)
        rank_coordinates(t, &args);
    args.sort.bits = (int)dim * args.curve_bits + 1; /* padding sorts last */
    vf_key_by_curve(device, &args, vf_up_to(count));
    vf_sort(device, &args.sort);
    vf_fill_leaves(device, &args, vf_up_to(tree->leaves));
    for (args.first_node = tree->leaves / 2; args.first_node > 0; args.first_node /= 2)
        vf_join_children(device, &args, vf_up_to(args.first_node));
}
