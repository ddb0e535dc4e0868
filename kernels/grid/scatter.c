/* Adds particles to the sites round them in fixed point, and turns the sums into values. Integers
 * add up alike in any order, so all ways of sharing out the work give the same bits. */
#define VF_REGISTERS 64
#include "launch.h"
#include "weights.h"

/* The lane of a thread whose sums no other adds to. */
enum { ALONE = -1 };

/* Whether anything that is nearest to the sites from `low` to `high` may reach the block. */
VF_INLINE bool may_reach(const vf_grid_args *a, const vf_grid_block *block, int axis, int64_t low,
                         int64_t high)
{
    const int64_t period = a->periodic[axis] ? a->size[axis] : 0;
    const int64_t before = block->first[axis] - high - a->reach[axis];
    const int64_t after = low - a->reach[axis] - (block->first[axis] + block->count[axis] - 1);
    return (before <= 0 && after <= 0) || (before <= period && after <= -period) ||
           (before <= -period && after <= period);
}

/* The part of `whole` that goes to site i. */
VF_INLINE double part_of(double whole, const vf_footprint *print, int i, bool of_atom)
{
    if (of_atom)
        return whole * print->weights[i];
    return (whole * print->weights[i + 1] + VF_ROUNDER) - (whole * print->weights[i] + VF_ROUNDER);
}

VF_INLINE uint64_t counts_of(double whole, const vf_footprint *print, int i, bool of_atom,
                             double least)
{
    const double part = part_of(whole, print, i, of_atom);
    return vf_bits_of((of_atom && part < least ? 0 : part) + VF_ROUNDER) - vf_bits_of(VF_ROUNDER);
}

VF_INLINE void add_to_row(const vf_grid_args *a, uint64_t *sums, double whole,
                          const vf_footprint *print, bool of_atom, double least, int lane)
{
    VF_ROLLED
    for (int i = lane; lane != ALONE && i < print->count; i += 1 << a->lane_bits) {
        const uint64_t counts = counts_of(whole, print, i, of_atom, least);
        if (counts)
            vf_atomic_add64(&sums[i], counts);
    }
    for (int group = 0; lane == ALONE && group < print->count; group += VF_SITE_GROUP) {
        VF_VECTOR_LOOP(simdlen(VF_SITE_GROUP))
        for (int i = 0; i < VF_SITE_GROUP; i++)
            sums[group + i] += counts_of(whole, print, group + i, of_atom, least);
    }
}

/* The place in the block of a row or layer, or -1. */
VF_INLINE int64_t place_in(const vf_grid_args *a, const vf_grid_block *block, int axis, int64_t at)
{
    const int64_t place = vf_fold_site(a, axis, at) - block->first[axis];
    return place >= 0 && place < block->count[axis] ? place : -1;
}

/* The periods by which a row or layer lies beyond the grid. */
VF_INLINE double periods_beyond(const vf_grid_args *a, int axis, int64_t at)
{
    return a->periodic[axis] ? floor((double)at / (double)a->size[axis]) : 0;
}

/* Finds the footprint of the image that is `periods` back, and returns the further periods by which
 * that was wrapped along `axis`. */
VF_INLINE double find_image(const vf_grid_args *a, vf_grid_kernel kernel,
                            const vf_placed_particle *particle, int axis, const double periods[3],
                            vf_footprint *print)
{
    const double tilt = vf_tilt_along(a, axis, periods);
    double at = particle->at[axis] - tilt;
    const double wrapped = tilt != 0 ? vf_wrap_place(a, axis, &at) : 0;
    vf_find_footprint(a, kernel, particle, axis, at, print);
    return wrapped;
}

/* What passes a sheared seam comes back as the share of an image, which has footprints of its own.
 */
VF_INLINE void spread_as(const vf_grid_args *a, vf_grid_kernel kernel,
                         const vf_placed_particle *particle, const vf_grid_block *block, int lane,
                         bool on_sheared_seam, vf_footprint prints[3])
{
    const bool of_atom = kernel == VF_GRID_ATOMS;
    vf_footprint *along_x = prints, *along_y = prints + 1, *along_z = prints + 2;
    vf_find_footprint(a, kernel, particle, 0, particle->at[0], along_x);
    vf_find_footprint(a, kernel, particle, 1, particle->at[1], along_y);
    vf_find_footprint(a, kernel, particle, 2, particle->at[2], along_z);
    const double whole = (of_atom ? a->peak : particle->size) * a->scale + VF_ROUNDER - VF_ROUNDER;
    const double least = VF_LEAST_DENSITY * a->scale;
    uint64_t *first = block->sums + a->reach[0];
    double periods[3] = {0, 0, 0}, wrapped_rows = 0, x_tilt = 0;
    for (int k = 0; k < along_z->count; k++) {
        const int64_t layer = place_in(a, block, 2, along_z->first + k);
        const double in_layer = part_of(whole, along_z, k, of_atom);
        if (on_sheared_seam && periods_beyond(a, 2, along_z->first + k) != periods[2]) {
            periods[2] = periods_beyond(a, 2, along_z->first + k);
            wrapped_rows = find_image(a, kernel, particle, 1, periods, along_y);
        }
        for (int j = 0; layer >= 0 && j < along_y->count; j++) {
            const int64_t row = place_in(a, block, 1, along_y->first + j);
            const double in_row = part_of(in_layer, along_y, j, of_atom);
            if (row < 0 || (of_atom && in_row < least))
                continue;
            if (on_sheared_seam)
                periods[1] = wrapped_rows + periods_beyond(a, 1, along_y->first + j);
            if (on_sheared_seam && vf_tilt_along(a, 0, periods) != x_tilt) {
                x_tilt = vf_tilt_along(a, 0, periods);
                find_image(a, kernel, particle, 0, periods, along_x);
            }
            add_to_row(a, first + ((layer * block->count[1] + row) * a->row_sums + along_x->first),
                       in_row, along_x, of_atom, least, lane);
        }
    }
}

VF_INLINE bool nears_seam(const vf_grid_args *a, int axis, int64_t low, int64_t high)
{
    return low < a->reach[axis] || high + a->reach[axis] >= a->size[axis];
}

/* Whether what is nearest to these layers may also reach rows far from its own. */
VF_INLINE bool changes_rows(const vf_grid_args *a, int64_t low, int64_t high)
{
    return a->yz != 0 && nears_seam(a, 2, low, high);
}

VF_INLINE void spread(const vf_grid_args *a, int64_t index, const vf_grid_block *block, int lane)
{
    const vf_placed_particle particle = a->sorted[index];
    const int64_t row = vf_nearest_site(a, &particle, 1), layer = vf_nearest_site(a, &particle, 2);
    if (particle.size == 0 || !may_reach(a, block, 2, layer, layer) ||
        !(may_reach(a, block, 1, row, row) || changes_rows(a, layer, layer)))
        return;
    vf_footprint prints[3]; /* here, so that a GPU's stack holds them once */
    if ((a->xy != 0 && nears_seam(a, 1, row, row)) ||
        ((a->xz != 0 || a->yz != 0) && nears_seam(a, 2, layer, layer)))
        spread_as(a, a->kernel, &particle, block, lane, true, prints);
    else if (a->kernel == VF_GRID_ATOMS)
        spread_as(a, VF_GRID_ATOMS, &particle, block, lane, false, prints);
    else if (a->kernel == VF_GRID_GAUSSIAN)
        spread_as(a, VF_GRID_GAUSSIAN, &particle, block, lane, false, prints);
    else if (a->kernel == VF_GRID_LINEAR)
        spread_as(a, VF_GRID_LINEAR, &particle, block, lane, false, prints);
    else
        spread_as(a, VF_GRID_QUADRATIC, &particle, block, lane, false, prints);
}

/* `sums` is at the row's first site. */
VF_INLINE void fold_margins(const vf_grid_args *a, uint64_t *sums)
{
    for (int64_t i = -a->reach[0]; i < a->reach[0]; i++) {
        const int64_t x = i < 0 ? i : a->size[0] + i;
        const int64_t folded = sums[x] ? vf_fold_site(a, 0, x) : -1;
        if (folded >= 0)
            sums[folded] += sums[x];
    }
}

/* Stores the sites from `first` to `end` of a row of the block, if the row is wanted. */
VF_INLINE void store_sites(const vf_grid_args *a, const vf_grid_block *block, int64_t row,
                           int64_t first, int64_t end)
{
    const uint64_t *sums = block->sums + row * a->row_sums + a->reach[0];
    const int64_t in_grid = (block->first[2] + row / block->count[1]) * a->size[1] +
                            block->first[1] + row % block->count[1];
    if (in_grid < a->first_row || in_grid >= a->end_row)
        return;
    const int64_t start = (in_grid - a->first_row) * a->size[0];
    for (int64_t x = first; a->type == VF_FLOAT32 && x < end; x++)
        ((float *)a->values)[start + x] = (float)((double)(int64_t)sums[x] * a->unit);
    for (int64_t x = first; a->type == VF_FLOAT64 && x < end; x++)
        ((double *)a->values)[start + x] = (double)(int64_t)sums[x] * a->unit;
}

VF_INLINE void scatter_particles(const vf_grid_args *a, int64_t index)
{
    spread(a, index >> a->lane_bits, &a->window, (int)index & ((1 << a->lane_bits) - 1));
}
VF_KERNEL(scatter_particles, vf_grid_args, VF_HEAVY)

VF_INLINE void fold_grid_rows(const vf_grid_args *a, int64_t row)
{
    fold_margins(a, a->window.sums + row * a->row_sums + a->reach[0]);
}
VF_KERNEL(fold_grid_rows, vf_grid_args, VF_HEAVY)

VF_INLINE void store_grid_values(const vf_grid_args *a, int64_t site)
{
    const int64_t row = site / a->size[0], x = site - row * a->size[0];
    store_sites(a, &a->window, row, x, x + 1);
}
VF_KERNEL(store_grid_values, vf_grid_args, VF_LIGHT)

VF_INLINE bool bin_may_reach(const vf_grid_args *a, const vf_grid_block *block, int axis,
                             int64_t bin)
{
    return may_reach(a, block, axis, bin * VF_BIN_EDGE, (bin + 1) * VF_BIN_EDGE - 1);
}

VF_INLINE int64_t first_in_line(const vf_grid_args *a, int64_t line)
{
    return vf_count_below(a->sort.sorted_keys, a->count, (uint64_t)(line * a->bins[0]));
}

VF_INLINE void fill_block(const vf_grid_args *a, const vf_grid_block *block)
{
    const int64_t rows = block->count[1] * block->count[2];
    memset(block->sums, 0, (size_t)(rows * a->row_sums) * sizeof *block->sums);
    for (int64_t z = 0; z < a->bins[2]; z++)
        for (int64_t y = 0; y < a->bins[1] && bin_may_reach(a, block, 2, z); y++) {
            if (!bin_may_reach(a, block, 1, y) &&
                !changes_rows(a, z * VF_BIN_EDGE, (z + 1) * VF_BIN_EDGE - 1))
                continue;
            const int64_t end = first_in_line(a, z * a->bins[1] + y + 1);
            for (int64_t i = first_in_line(a, z * a->bins[1] + y); i < end; i++)
                spread(a, i, block, ALONE);
        }
    for (int64_t row = 0; row < rows; row++) {
        fold_margins(a, block->sums + row * a->row_sums + a->reach[0]);
        store_sites(a, block, row, 0, a->size[0]);
    }
}

VF_INLINE void fill_grid_blocks(const vf_grid_args *a, int64_t worker)
{
    const int64_t edge = a->block_edge, across = (a->size[1] + edge - 1) / edge;
    vf_grid_block block = a->window;
    block.sums += worker * edge * VF_MIN(edge, a->size[1]) * a->row_sums;
    for (;;) {
        const int64_t number = vf_atomic_add(a->next_block, 1), layer = number / across * edge;
        if (layer >= a->window.count[2])
            return;
        block.first[1] = number % across * edge;
        block.count[1] = VF_MIN(edge, a->size[1] - block.first[1]);
        block.first[2] = a->window.first[2] + layer;
        block.count[2] = VF_MIN(edge, a->window.count[2] - layer);
        fill_block(a, &block);
    }
}
VF_KERNEL(fill_grid_blocks, vf_grid_args, VF_WORKER)

VF_INLINE int64_t window_sums(const vf_grid_args *a)
{
    return a->window.count[1] * a->window.count[2] * a->row_sums;
}

VF_INLINE void fill_grid_copies(const vf_grid_args *a, int64_t worker)
{
    vf_grid_block copy = a->window;
    copy.sums += worker * window_sums(a);
    memset(copy.sums, 0, (size_t)window_sums(a) * sizeof *copy.sums);
    const int64_t end = a->count * (worker + 1) / a->copies;
    for (int64_t i = a->count * worker / a->copies; i < end; i++)
        spread(a, i, &copy, ALONE);
}
VF_KERNEL(fill_grid_copies, vf_grid_args, VF_WORKER)

VF_INLINE void join_grid_copies(const vf_grid_args *a, int64_t row)
{
    uint64_t *sums = a->window.sums + row * a->row_sums;
    for (int64_t copy = 1; copy < a->copies; copy++)
        for (int64_t x = 0; x < a->row_sums; x++)
            sums[x] += sums[copy * window_sums(a) + x];
    fold_margins(a, sums + a->reach[0]);
    store_sites(a, &a->window, row, 0, a->size[0]);
}
VF_KERNEL(join_grid_copies, vf_grid_args, VF_HEAVY)
