/* Joins the vertices of each cell into faces, from the flags alone. A thread takes the cells whose
 * first corners share a word. In 2D a cell's two rows in each layer are the same one. */
#include "launch.h"
#include "marching.h"

enum { CORNERS = 8, ROWS = 4 };

/* Where a cell's corners have their vertices: in which entry, and after which of its bits. */
typedef struct {
    const vf_word_vertices *entries[CORNERS];
    uint64_t before[CORNERS];
} cell_vertices;

/* Returns how many faces the pattern has, and writes them unless `to` is NULL. In a row of cells
 * the corners' bits differ only by x, which `corner_mask` says. */
VF_INLINE uint32_t join_vertices(const vf_surface_args *a, uint32_t pattern,
                                 const cell_vertices *cell, int corner_mask, int32_t *to)
{
    const vf_cell_case *faces = &a->cases[pattern];
    const int dim = a->held.lattice.dim;
    for (int first = 0; to && first < faces->faces * dim; first += dim)
        VF_EACH_AXIS (k, dim) {
            const int corner = faces->vertices[first + k] >> 3,
                      side = faces->vertices[first + k] & 7;
            const vf_word_vertices *entry = cell->entries[corner];
            const int earlier =
                vf_popcount(entry->sides[side] & cell->before[corner & corner_mask]);
            to[first + k] = (int32_t)(entry->first[side] + (uint32_t)earlier);
        }
    return faces->faces;
}

VF_INLINE int32_t *after_faces(const vf_surface_args *a, int32_t *faces, uint32_t count)
{
    return faces ? faces + (size_t)count * (size_t)a->held.lattice.dim : NULL;
}

/* For a cell that may hold several bodies, each of which gets its own faces. */
VF_ASIDE uint32_t join_each_body(const vf_surface_args *a, int64_t x, int64_t y, int64_t layer,
                                 int32_t *to)
{
    const vf_held_sites *held = &a->held;
    uint64_t bodies[CORNERS];
    cell_vertices cell;
    uint32_t left = 0, count = 0;
    VF_UNROLL
    for (int corner = 0; corner < CORNERS; corner++) {
        vf_held_site site;
        const int64_t row = y + (held->lattice.dim == 3 && corner & 2);
        bodies[corner] = vf_find_site(held, x + (corner & 1), row, layer, corner >> 2, &site)
                             ? vf_body_of(held, &site)
                             : 0;
        left |= (uint32_t)(bodies[corner] != 0) << corner;
        cell.entries[corner] =
            a->entries + (to && bodies[corner] ? a->entry_of[vf_word_of(held, &site)] : 0);
        cell.before[corner] = (1ULL << (site.x & 63)) - 1;
    }
    while (left) {
        const uint64_t body = bodies[vf_lowest_bit(left)];
        uint32_t pattern = 0;
        VF_UNROLL
        for (int corner = 0; corner < CORNERS; corner++)
            pattern |= (uint32_t)(bodies[corner] == body) << corner;
        count += join_vertices(a, pattern, &cell, CORNERS - 1, after_faces(a, to, count));
        left &= ~pattern;
    }
    return count;
}

VF_INLINE uint64_t sites_with_vertices(const vf_surface_args *a, int64_t word)
{
    if (a->entry_of[word] == a->entry_of[word + 1])
        return 0;
    const uint64_t *sides = a->entries[a->entry_of[word]].sides;
    return sides[0] | sides[1] | sides[2] | sides[3] | sides[4] | sides[5];
}

/* The words that hold the corners of a word of cells. Odd corners of its last cell are in `next`.
 */
typedef struct {
    vf_word_place at;
    int last;
    int64_t words[ROWS], next[ROWS];
} cell_word;

VF_INLINE uint32_t join_with_care(const vf_surface_args *a, const cell_word *cells, bool askew,
                                  int32_t *to)
{
    uint64_t chosen = askew ? vf_bits_between(0, cells->last) : 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const uint64_t sites = sites_with_vertices(a, cells->words[row]);
        chosen |=
            sites | sites >> 1 | (sites_with_vertices(a, cells->next[row]) & 1) << cells->last;
    }
    uint32_t count = 0;
    for (; chosen; chosen &= chosen - 1)
        count += join_each_body(a, 64 * cells->at.column + vf_lowest_bit(chosen), cells->at.y,
                                cells->at.layer, after_faces(a, to, count));
    return count;
}

VF_INLINE uint32_t join_plainly(const vf_surface_args *a, const cell_word *cells, int32_t *to)
{
    const vf_held_sites *held = &a->held;
    const uint64_t last = 1ULL << cells->last;
    uint64_t flags[ROWS], any = 0, all = ~0ULL, any_next = 0, all_next = 1;
    uint32_t last_pattern = 0, count = 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const uint64_t next = held->lattice.flags[cells->next[row]] & 1;
        flags[row] = held->lattice.flags[cells->words[row]];
        any |= flags[row];
        all &= flags[row];
        any_next |= next;
        all_next &= next;
        last_pattern |= (uint32_t)(flags[row] >> cells->last | next << 1) << 2 * row;
    }
    if (!(any | any_next))
        return 0;
    cell_vertices cell;
    VF_UNROLL
    for (int corner = 0; to && corner < CORNERS; corner++)
        cell.entries[corner] = a->entries + a->entry_of[cells->words[corner >> 1]];
    for (uint64_t cut = (any | any >> 1) & ~(all & all >> 1) & (last - 1); cut; cut &= cut - 1) {
        const int bit = vf_lowest_bit(cut);
        uint32_t pattern = 0;
        VF_UNROLL
        for (int row = 0; row < ROWS; row++)
            pattern |= (uint32_t)(flags[row] >> bit & 3) << 2 * row;
        cell.before[0] = (1ULL << bit) - 1;
        cell.before[1] = (2ULL << bit) - 1;
        count += join_vertices(a, pattern, &cell, 1, after_faces(a, to, count));
    }

    if (last_pattern && held->seams_may_part && vf_ends_row(held, cells->at.column))
        return count + join_each_body(a, held->tiling.size[0] - 1, cells->at.y, cells->at.layer,
                                      after_faces(a, to, count));
    if (!last_pattern || (all & last && all_next))
        return count;
    VF_UNROLL
    for (int row = 0; to && row < ROWS; row++)
        cell.entries[2 * row + 1] = a->entries + a->entry_of[cells->next[row]];
    cell.before[0] = last - 1;
    cell.before[1] = 0;
    return count + join_vertices(a, last_pattern, &cell, 1, after_faces(a, to, count));
}

VF_INLINE uint32_t join_cells(const vf_surface_args *a, int64_t index, int32_t *to)
{
    const vf_held_sites *held = &a->held;
    cell_word cells;
    vf_word_place at = vf_place_word(held, (uint32_t)index, a->cell_rows);
    at.y += a->first_cell_row;
    at.layer += a->first_cell_layer;
    cells.at = at;
    cells.last = vf_last_bit(held, at.column);
    uint64_t any = 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const int64_t start =
            vf_row_beside(held, at.y + (held->lattice.dim == 3 && row & 1), at.layer + row / 2);
        cells.words[row] = start + at.column;
        cells.next[row] = vf_next_word(held, start, at.column);
        any |= held->lattice.flags[cells.words[row]];
    }
    const bool on_seam =
        held->seams_may_part && ((held->tiling.periodic[1] && at.y + 1 == held->tiling.size[1]) ||
                                 held->first_layer + at.layer + 1 == held->tiling.size[2]);
    uint32_t count = 0;
    if (at.column == 0 && !held->tiling.periodic[0] && (any & 1 || on_seam))
        count = join_each_body(a, -1, at.y, at.layer, to);
    to = after_faces(a, to, count);
    return count + (on_seam || held->lattice.starts
                        ? join_with_care(a, &cells, on_seam && held->sheared, to)
                        : join_plainly(a, &cells, to));
}

VF_INLINE void count_mesh_faces(const vf_surface_args *a, int64_t index)
{
    a->first_face[index] = join_cells(a, index, NULL);
}
VF_KERNEL(count_mesh_faces, vf_surface_args, VF_HEAVY)

VF_INLINE void list_mesh_faces(const vf_surface_args *a, int64_t index)
{
    if (a->faces && a->first_face[index] != a->first_face[index + 1])
        join_cells(a, index, after_faces(a, a->faces, a->first_face[index]));
}
VF_KERNEL(list_mesh_faces, vf_surface_args, VF_HEAVY)
