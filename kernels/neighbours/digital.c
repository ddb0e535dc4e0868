/* Each droplet goes through the rows of its digital cell, and colours only the sites to the right
 * of it and above it. A cell is convex, so in each row it holds one stretch of sites. */
#include "../launch.h"
#include "colours.h"

VF_INLINE void measure_ways(const vf_digital_args *a, int64_t position)
{
    const double *own = a->centres + 2 * position;
    for (uint32_t i = a->offsets[position]; i < a->offsets[position + 1]; i++) {
        const uint32_t index = vf_link_droplet(a->links[i]);
        vf_way way = {NAN, NAN};
        if (is_here(&a->directory, index)) {
            const colour far = colour_named(a, index, (uint32_t)a->links[i]);
            way.x = far.x - own[0];
            way.y = (far.y - own[1]) * a->space.spacing[1];
        }
        a->ways[i] = way;
    }
}
VF_KERNEL(measure_ways, vf_digital_args, VF_LIGHT)

/* The sites of one row that have a colour. */
typedef struct {
    int first, last, y, image;
    bool in_reach; /* the cell may meet the row, if only between its sites */
} stretch;

typedef struct {
    double low, high;
} interval;

VF_INLINE spot spot_in(const stretch *row, int x)
{
    const spot at = {(double)x, (double)row->y, row->image};
    return at;
}

VF_INLINE bool is_inside(const vf_digital_args *a, int axis, int at)
{
    return a->tiling.periodic[axis] || (at >= 0 && at < a->tiling.size[axis]);
}

VF_INLINE bool is_fluid(const vf_digital_args *a, const stretch *row, int x)
{
    const vf_mask *mask = &a->mask;
    if (!is_inside(a, 0, x) || !is_inside(a, 1, row->y))
        return false;
    if (!mask->fluid)
        return true;
    int64_t at[3] = {x, row->y, 0};
    int32_t shift[3];
    vf_wrap_site(&a->tiling, at, shift);
    const int64_t layer =
        at[1] - mask->first_layer + (at[1] < mask->first_layer ? mask->size[1] : 0);
    return mask->fluid[layer * ((mask->size[0] + 63) / 64) + at[0] / 64] >> at[0] % 64 & 1;
}

/* Keeps the part where slope * x <= bound. */
VF_INLINE void cut_interval(interval *kept, double slope, double per_slope, double bound)
{
    if (slope > 0)
        kept->high = vf_min(kept->high, bound * per_slope);
    else if (slope < 0)
        kept->low = vf_max(kept->low, bound * per_slope);
    else if (!(bound >= 0))
        kept->high = -INFINITY;
}

/* The part of a row that may be in the cell, and the part that surely is, as ways from its centre.
 */
VF_INLINE void cut_row(const vf_digital_args *a, const colour *own, double height, interval *outer,
                       interval *inner)
{
    const vf_way level = {0, height}, farthest = {(double)a->tiling.size[0], height};
    VF_ROLLED
    for (uint32_t link = own->begin; link < own->end; link++) {
        const vf_way rival = a->ways[link];
        const double lead = lead_over(rival, level), error = error_of_lead(a, rival, farthest);
        const double per_slope = 0.5 / rival.x;
        cut_interval(outer, rival.x, per_slope, lead + error);
        cut_interval(inner, rival.x, per_slope, lead - error);
    }
}

VF_INLINE stretch stretch_of(const vf_digital_args *a, const colour *own, int y)
{
    const int width = (int)a->tiling.size[0], height = (int)a->tiling.size[1];
    stretch row = {1, 0, y, 0, false};
    if (y < 0 || y >= height)
        row.image = y < 0 ? -1 - (-1 - y) / height : y / height;
    const double most_rows = a->space.tilted ? (double)VF_MAX_SHIFT * height : height;
    if (!is_inside(a, 1, y) || fabs(y - own->y) > vf_min(most_rows, 1 << 30))
        return row;

    const vf_way origin = way_to_spot(a, own, spot_in(&row, 0));
    const bool periodic = a->tiling.periodic[0];
    interval outer = {periodic ? -width : origin.x - 0.5,
                      periodic ? width : origin.x + width - 0.5};
    interval inner = outer;
    cut_row(a, own, origin.y, &outer, &inner);
    row.in_reach = outer.low <= outer.high;
    if (!row.in_reach)
        return row;
    row.first = (int)ceil(outer.low - origin.x);
    row.last = (int)floor(outer.high - origin.x);
    VF_ROLLED
    for (int step = 1; step >= -1; step -= 2)
        while (row.first <= row.last) {
            const int x = step > 0 ? row.first : row.last;
            if ((x + origin.x > inner.low && x + origin.x < inner.high) ||
                nearer_neighbour(a, own, spot_in(&row, x)) == VF_NONE)
                break;
            row.first += step > 0;
            row.last -= step < 0;
        }
    return row;
}

VF_OUTLINE void add_link(const vf_digital_args *a, uint64_t from, uint64_t to, int axis,
                         uint32_t lines)
{
    const vf_link_end end = {vf_link_droplet(to),
                             vf_link_droplet(from),
                             (uint32_t)to - (uint32_t)from + VF_NO_SHIFT,
                             1,
                             {axis == 0 ? lines : 0, axis == 1 ? lines : 0, 0}};
    vf_add_link(&a->set, end);
}

/* The colour beyond a part of the border, and the sides that it has shared with the cell so far. */
typedef struct {
    colour beyond;
    uint32_t sides;
} border;

VF_INLINE void cross_side(const vf_digital_args *a, const colour *own, border *b, int axis, spot to)
{
    const uint64_t before = name_of(&b->beyond);
    find_colour(a, &b->beyond, to);
    if (b->sides > 0 && name_of(&b->beyond) != before) {
        add_link(a, name_of(own), before, axis, b->sides);
        b->sides = 0;
    }
    b->sides++;
}

/* Links a diagonal if the block has four colours. `middle` is in the image of the first. */
VF_OUTLINE void settle_block(const vf_digital_args *a, uint64_t first, uint64_t right,
                             uint64_t above, uint64_t last, spot middle)
{
    const uint64_t rising = is_exactly_nearer(a, last, first, middle) ? last : first;
    const uint64_t falling = is_exactly_nearer(a, above, right, middle) ? above : right;
    const bool crossed = is_exactly_nearer(a, falling, rising, middle);
    add_link(a, crossed ? right : first, crossed ? above : last, 0, 0);
}

/* The borders to the right, and above each end of the rows. */
typedef struct {
    border right, upper_left, upper_right;
} borders;

/* Returns whether it crossed the side of site `last`. */
VF_INLINE bool cross_upwards(const vf_digital_args *a, const colour *own, border *b,
                             const stretch *row, const stretch *above, int first, int last)
{
    bool crossed = false;
    VF_ROLLED
    for (int x = first; x <= last; x++) {
        crossed = is_fluid(a, row, x) && is_fluid(a, above, x);
        if (crossed)
            cross_side(a, own, b, 1, spot_in(above, x));
    }
    return crossed;
}

VF_INLINE void trace_row(const vf_digital_args *a, const colour *own, borders *b,
                         const stretch *row, const stretch *above)
{
    if (row->first > row->last)
        return;
    const int x = row->last;
    const bool topmost = above->first > above->last || above->first > x;
    if (!topmost)
        cross_upwards(a, own, &b->upper_left, row, above, row->first, above->first - 1);
    const int first = topmost ? row->first : VF_MAX(row->first, above->last + 1);
    const bool at_corner = cross_upwards(a, own, &b->upper_right, row, above, first, x);
    if (!is_fluid(a, row, x) || !is_fluid(a, row, x + 1))
        return;
    cross_side(a, own, &b->right, 0, spot_in(row, x + 1));

    const uint64_t right = name_of(&b->right.beyond), upper = name_of(&b->upper_right.beyond);
    if (!at_corner || right == upper || !is_fluid(a, above, x + 1))
        return;
    colour last = b->right.beyond;
    find_colour(a, &last, spot_in(above, x + 1));
    const spot middle = {x + 0.5, row->y + 0.5, row->image};
    if (name_of(&last) != right && name_of(&last) != upper && name_of(&last) != name_of(own))
        settle_block(a, name_of(own), right, upper, name_of(&last), middle);
}

VF_INLINE void close_border(const vf_digital_args *a, const colour *own, const border *b, int axis)
{
    if (b->sides > 0)
        add_link(a, name_of(own), name_of(&b->beyond), axis, b->sides);
}

/* From the centre up, and then down. The threads of a warp meet at each row, or they would part
 * at the first branch and run one by one. */
VF_INLINE void trace_digital_cells(const vf_digital_args *a, int64_t slot)
{
    const uint32_t index = (uint32_t)(a->indices ? a->indices[slot] : (uint64_t)slot);
    const colour own = colour_named(a, index, VF_NO_SHIFT);
    if (!vf_in_slab(&a->slab, own.y) || a->stars[slot].twin != VF_NONE)
        return;
    borders b = {{own, 0}, {own, 0}, {own, 0}};
    const stretch start = stretch_of(a, &own, (int)ceil(own.y));
    VF_ROLLED
    for (int step = 1; step >= -1; step -= 2) {
        stretch row = start;
        for (bool busy = true; vf_any_in_warp(busy); busy = busy && row.in_reach) {
            const stretch next = busy ? stretch_of(a, &own, row.y + step) : row;
            const stretch lower = step > 0 ? row : next, upper = step > 0 ? next : row;
            vf_gather_warp();
            if (busy)
                trace_row(a, &own, &b, &lower, &upper);
            row = next;
        }
    }
    close_border(a, &own, &b.right, 0);
    close_border(a, &own, &b.upper_left, 1);
    close_border(a, &own, &b.upper_right, 1);
}
VF_KERNEL(trace_digital_cells, vf_digital_args, VF_HEAVY)
