/* Goes through the vertices of each word, and reads their edges into batches. */
#define VF_REGISTERS 64
#include "launch.h"
#include "placing.h"

/* Whether the neighbours of both ends of an edge lie within `size` along `axis`. */
VF_INLINE bool has_room(int64_t at, int64_t size, int axis, int side)
{
    return at >= 1 + (side == 2 * axis + 1) && at < size - 1 - (side == 2 * axis);
}

/* The sites of a word whose edges on one side have all their neighbours in the slab. */
VF_INLINE uint64_t plain_sites(const vf_surface_args *a, vf_word_place at, int side)
{
    const vf_held_sites *held = &a->held;
    const int64_t end = held->tiling.size[0] - 1 - (side == 0) - 64 * at.column;
    if (end <= 0 || !has_room(at.layer, held->layers, 2, side) ||
        !(held->lattice.dim == 2 || has_room(at.y, held->tiling.size[1], 1, side)))
        return 0;
    return vf_bits_between(0, (int)VF_MIN(end, 64) - 1) &
           ~0ULL << (at.column > 0 ? 0 : 1 + (side == 1));
}

/* Those of them whose neighbour on that side has a flag, which it may have for another droplet. The
 * sites at the ends of the word are taken to. */
VF_INLINE uint64_t touching_sites(const vf_held_sites *held, int64_t word, int side)
{
    const uint64_t *flags = held->lattice.flags + word;
    if (side < 2)
        return side == 0 ? *flags >> 1 | 1ULL << 63 : *flags << 1 | 1;
    const int64_t step = side < 4 ? held->lattice.row_words : held->layer_words;
    return flags[side % 2 ? -step : step];
}

/* Sites of a word that surely have no solid within two steps. */
VF_INLINE uint64_t clear_of_solids(const vf_surface_args *a, int64_t word, int64_t layer)
{
    const vf_held_sites *held = &a->held;
    if (!a->values.fluid || layer == 0 || layer + 1 >= held->layers)
        return a->values.fluid ? 0 : ~0ULL;
    const int64_t row =
        held->lattice.dim == 3 && held->tiling.size[1] > 1 ? held->lattice.row_words : 0;
    uint64_t fluid = ~0ULL;
    for (int up = -2; up <= 2; up++)
        for (int across = -2; across <= 2; across++)
            fluid &= a->values.fluid[word + up * held->layer_words + across * row];
    return fluid & fluid << 1 & fluid << 2 & fluid >> 1 & fluid >> 2;
}

/* A CPU does not foresee the reads of the farthest layer, which is not yet in any cache. */
VF_INLINE void fetch_ahead(const vf_surface_args *a, vf_type type, int64_t start,
                           const int64_t strides[3])
{
#ifndef __CUDACC__
    const int64_t size = (int64_t)(type == VF_FLOAT32 ? 4 : a->values.bytes);
    const int64_t last = a->held.layers * strides[2] - a->values.stride;
    const char *ahead =
        (const char *)a->values.slab + VF_MIN(start + 3 * strides[1] + 2 * strides[2], last) * size;

    for (int64_t line = 0; line < 64 * size; line += 64)
        __builtin_prefetch(ahead + line);
#endif
}

/* What the vertices of an entry share. */
typedef struct {
    vf_word_place at;
    int64_t word, start, strides[3];
    uint64_t run_starts, clear;
    const uint64_t *owners;
} word_view;

VF_INLINE word_view view_entry(const vf_surface_args *a, const vf_word_vertices *entry)
{
    const vf_held_sites *held = &a->held;
    word_view view;
    view.at = vf_place_word(held, entry->word, (uint32_t)held->tiling.size[1]);
    view.word = VF_HALO_LAYERS * held->layer_words + entry->word;
    view.strides[0] = 1;
    view.strides[1] = held->lattice.dim == 2 ? 0 : a->values.stride;
    view.strides[2] = a->values.stride * held->tiling.size[1];
    view.start =
        view.at.layer * view.strides[2] + view.at.y * a->values.stride + 64 * view.at.column;
    view.run_starts = vf_starts_in(&held->lattice, (uint32_t)view.word);
    view.clear = clear_of_solids(a, view.word, view.at.layer);
    view.owners = held->owners + held->first_run[view.word];
    return view;
}

VF_INLINE uint64_t readable_sites(const vf_surface_args *a, const word_view *view, int side)
{
    const uint64_t inner = plain_sites(a, view->at, side), plain = inner & view->clear;
    if (a->values.jump)
        return a->held.flags_join ? inner : 0;
    return a->held.lattice.starts ? plain & ~touching_sites(&a->held, view->word, side) : plain;
}

VF_INLINE vf_edge read_step(const vf_surface_args *a, const word_view *view, int side, int bit,
                            uint64_t owner, uint32_t vertex)
{
    vf_step_slope slope = {{0, 0, 0}, false};
    if (a->normals || a->slopes)
        slope = vf_slope_of_step(vf_plain_window(&a->held, view->at, view->word, bit, side, owner),
                                 side);
    if (a->slopes)
        a->slopes[vertex] = slope;
    return vf_edge_of_step(a, slope, false);
}

/* How edges are read. Each has loops of its own. */
typedef enum { AS_FLOATS, AS_ANY_TYPE, AS_STEPS } reading;

VF_INLINE reading reading_of(const vf_held_values *values)
{
    return values->jump ? AS_STEPS : values->type == VF_FLOAT32 ? AS_FLOATS : AS_ANY_TYPE;
}

VF_INLINE vf_type type_read(const vf_surface_args *a, reading way)
{
    return way == AS_FLOATS ? VF_FLOAT32 : a->values.type;
}

/* Makes it item i of the batch. */
VF_INLINE void read_vertex(const vf_surface_args *a, reading way, const word_view *view, int side,
                           int bit, uint64_t readable, uint32_t vertex, vf_vertex_batch *batch,
                           int i)
{
    const uint64_t owner = view->owners[vf_popcount(view->run_starts << (63 - bit)) - 1];
    const int64_t stride = side < 2 ? 1 : side < 4 ? view->strides[1] : view->strides[2];
    const int64_t inside = view->start + bit, outside = inside + (side % 2 ? -stride : stride);
    const vf_edge unread = {0, 0, {0, 0, 0}, {0, 0, 0}};
    batch->shift[i] = (uint32_t)owner;
    batch->site[0][i] = 64 * (int32_t)view->at.column + bit;
    batch->site[1][i] = (int32_t)view->at.y;
    batch->site[2][i] = (int32_t)view->at.layer;
    batch->side[i] = side;
    a->droplets[vertex] = (int32_t)vf_link_droplet(owner);
    if (!(readable >> bit & 1))
        vf_put_edge(batch, i, unread);
    else if (way == AS_STEPS)
        vf_put_edge(batch, i, read_step(a, view, side, bit, owner, vertex));
    else
        vf_put_edge(batch, i,
                    vf_read_edge(&a->values, type_read(a, way), inside, outside, view->strides));
}

/* Adds the vertices of an entry to the `count` in the batch, and returns how many it then holds. */
VF_INLINE int read_entry(const vf_surface_args *a, reading way, int64_t index,
                         vf_vertex_batch *batch, int count)
{
    const vf_word_vertices *entry = &a->entries[index];
    const word_view view = view_entry(a, entry);
    uint32_t vertex = a->entry_vertices[index];
    if (way != AS_STEPS)
        fetch_ahead(a, type_read(a, way), view.start, view.strides);
    VF_UNROLL
    for (int side = 0; side < VF_SIDES; side++) {
        const uint64_t readable = readable_sites(a, &view, side);
        for (uint64_t sites = entry->sides[side]; sites; sites &= sites - 1) {
            read_vertex(a, way, &view, side, vf_lowest_bit(sites), readable, vertex++, batch,
                        count);
            if (++count == VF_BATCH) {
                vf_store_batch(a, batch, vertex - VF_BATCH, VF_BATCH);
                count = 0;
            }
        }
    }
    return count;
}

VF_INLINE void place_entries_as(const vf_surface_args *a, reading way, int64_t first)
{
    const int64_t end = VF_MIN(first + VF_ENTRIES_AT_ONCE, a->entry_count);
    vf_vertex_batch batch;
    int count = 0;
    for (int64_t index = first; index < end; index++)
        count = read_entry(a, way, index, &batch, count);
    vf_store_batch(a, &batch, a->entry_vertices[end] - (uint32_t)count, count);
}

VF_INLINE void place_entries(const vf_surface_args *a, int64_t index)
{
    const reading way = reading_of(&a->values);
    if (way == AS_FLOATS)
        place_entries_as(a, AS_FLOATS, index * VF_ENTRIES_AT_ONCE);
    else if (way == AS_STEPS)
        place_entries_as(a, AS_STEPS, index * VF_ENTRIES_AT_ONCE);
    else
        place_entries_as(a, AS_ANY_TYPE, index * VF_ENTRIES_AT_ONCE);
}
VF_KERNEL(place_entries, vf_surface_args, VF_WORKER)

VF_INLINE void mark_vertex_lots(const vf_surface_args *a, int64_t entry)
{
    const uint32_t end = a->entry_vertices[entry + 1];
    for (uint32_t lot = (a->entry_vertices[entry] + VF_VERTEX_LOT - 1) / VF_VERTEX_LOT;
         lot * VF_VERTEX_LOT < end; lot++)
        a->lot_entries[lot] = (uint32_t)entry;
}
VF_KERNEL(mark_vertex_lots, vf_surface_args, VF_LIGHT)

/* The set bit that has `rank` others below it. */
VF_INLINE int bit_of_rank(uint64_t bits, int rank)
{
    const int low = vf_popcount((uint32_t)bits);
    const uint32_t half = (uint32_t)(rank < low ? bits : bits >> 32);
    const int in_half = rank < low ? rank : rank - low;
    int bit = 0;
    VF_UNROLL
    for (int step = 16; step > 0; step /= 2)
        bit += vf_popcount(half << (32 - bit - step)) <= in_half ? step : 0;
    return rank < low ? bit : bit + 32;
}

/* Threads that follow each other write vertices that do, and read values that lie close. */
VF_INLINE void place_vertices(const vf_surface_args *a, int64_t index)
{
    const uint32_t vertex = (uint32_t)index;
    uint32_t at = a->lot_entries[vertex / VF_VERTEX_LOT];
    VF_ROLLED
    while (a->entry_vertices[at + 1] <= vertex)
        at++;
    const vf_word_vertices *entry = &a->entries[at];
    const int rank = (int)(vertex - a->entry_vertices[at]);
    int side = 0;
    VF_UNROLL
    for (int later = 1; later < VF_SIDES; later++)
        side += entry->before[later] <= rank;
    const int bit = bit_of_rank(entry->sides[side], rank - entry->before[side]);
    const word_view view = view_entry(a, entry);
    const uint64_t readable = readable_sites(a, &view, side);
    vf_vertex_batch batch;
    const reading way = reading_of(&a->values);
    if (way == AS_FLOATS)
        read_vertex(a, AS_FLOATS, &view, side, bit, readable, vertex, &batch, 0);
    else
        read_vertex(a, way, &view, side, bit, readable, vertex, &batch, 0);
    vf_store_batch(a, &batch, vertex, 1);
}
VF_KERNEL(place_vertices, vf_surface_args, VF_HEAVY)
