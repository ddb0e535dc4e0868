/* Finds the sides of sites that do not face their own body. */
#include "launch.h"
#include "marching.h"

VF_OUTLINE bool faces_own_body(const vf_held_sites *held, vf_word_place at, int bit, int side)
{
    const vf_held_site own = {64 * at.column + bit, at.y, at.layer, {0, 0, 0}};
    vf_held_site other;
    return vf_find_beside(held, &own, side, &other) &&
           vf_body_of(held, &other) == vf_body_of(held, &own);
}

/* Those of the `doubtful` sites that face another body. The answer changes only at `breaks`. */
VF_INLINE uint64_t parted_sites(const vf_held_sites *held, vf_word_place at, int side,
                                uint64_t doubtful, uint64_t breaks)
{
    uint64_t parted = 0;
    for (breaks &= doubtful; breaks; breaks &= breaks - 1) {
        const int bit = vf_lowest_bit(breaks);
        const uint64_t onward = doubtful & ~0ULL << bit;
        parted = faces_own_body(held, at, bit, side) ? parted & ~onward : parted | onward;
    }
    return parted;
}

VF_INLINE void find_sides_along_x(const vf_held_sites *held, vf_word_place at, uint64_t sides[2])
{
    const vf_lattice *lattice = &held->lattice;
    const int64_t row = vf_row_start(held, at.y, at.layer), word = row + at.column;
    const int last = vf_last_bit(held, at.column);
    const int64_t last_column = lattice->row_words - 1;
    const uint64_t flags = lattice->flags[word];
    const uint64_t next = lattice->flags[vf_next_word(held, row, at.column)] & 1;
    uint64_t previous = at.column > 0 ? lattice->flags[word - 1] >> 63 : 0;
    if (at.column == 0 && held->tiling.periodic[0])
        previous = lattice->flags[row + last_column] >> vf_last_bit(held, last_column);
    sides[0] = flags & ~(flags >> 1 | next << last);
    sides[1] = flags & ~(flags << 1 | previous);
    if (!lattice->starts && !held->seams_may_part)
        return;
    uint64_t ends = vf_ends_in(lattice, (uint32_t)word) & ~sides[0];
    uint64_t starts = vf_starts_in(lattice, (uint32_t)word) & ~sides[1];
    ends = lattice->starts || at.column == last_column ? ends : 0;
    starts = lattice->starts || at.column == 0 ? starts : 0;
    sides[0] |= parted_sites(held, at, 0, ends, ends);
    sides[1] |= parted_sites(held, at, 1, starts, starts);
}

VF_INLINE uint64_t find_side_across(const vf_held_sites *held, vf_word_place at, int side)
{
    const vf_lattice *lattice = &held->lattice;
    const int axis = side / 2, way = side % 2 ? -1 : 1;
    const int64_t word = vf_row_start(held, at.y, at.layer) + at.column;
    const int64_t other = axis == 1 ? vf_row_beside(held, at.y + way, at.layer) + at.column
                                    : word + way * held->layer_words;
    const uint64_t flags = lattice->flags[word], facing = lattice->flags[other];
    const int64_t beside = (axis == 1 ? at.y : vf_layer_in_field(held, at.layer)) + way;
    const bool in_doubt = held->seams_may_part && (beside < 0 || beside == held->tiling.size[axis]);
    if (in_doubt && held->sheared)
        return parted_sites(held, at, side, flags, flags);
    if (!in_doubt && !lattice->starts)
        return flags & ~facing;
    const uint64_t breaks =
        vf_starts_in(lattice, (uint32_t)word) | vf_starts_in(lattice, (uint32_t)other);
    return (flags & ~facing) | parted_sites(held, at, side, flags & facing, breaks);
}

VF_INLINE void find_sides(const vf_held_sites *held, int64_t index, uint64_t sides[VF_SIDES])
{
    const vf_word_place at = vf_place_word(held, (uint32_t)index, (uint32_t)held->tiling.size[1]);
    find_sides_along_x(held, at, sides);
    VF_UNROLL
    for (int side = 2; side < VF_SIDES; side++)
        sides[side] = side < 4 && held->lattice.dim == 2 ? 0 : find_side_across(held, at, side);
}

VF_INLINE void mark_surface_words(const vf_surface_args *a, int64_t index)
{
    const int64_t word = VF_HALO_LAYERS * a->held.layer_words + index;
    const uint64_t flags = a->held.lattice.flags[word];
    uint64_t any = flags;
    /* Any gap in the flags is a side, so only a full word needs a closer look. */
    if (flags == ~0ULL) {
        uint64_t sides[VF_SIDES];
        find_sides(&a->held, index, sides);
        any = sides[0] | sides[1] | sides[2] | sides[3] | sides[4] | sides[5];
    }
    a->entry_of[word] = any != 0;
}
VF_KERNEL(mark_surface_words, vf_surface_args, VF_HEAVY)

VF_INLINE void list_surface_words(const vf_surface_args *a, int64_t index)
{
    const int64_t word = VF_HALO_LAYERS * a->held.layer_words + index;
    const uint32_t entry = a->entry_of[word];
    if (entry == a->entry_of[word + 1])
        return;
    vf_word_vertices found;
    find_sides(&a->held, index, found.sides);
    uint32_t count = 0;
    VF_UNROLL
    for (int side = 0; side < VF_SIDES; side++) {
        found.before[side] = (uint16_t)count;
        count += (uint32_t)vf_popcount(found.sides[side]);
    }
    found.word = (uint32_t)index;
    a->entries[entry] = found;
    a->entry_vertices[entry] = count;
}
VF_KERNEL(list_surface_words, vf_surface_args, VF_HEAVY)
