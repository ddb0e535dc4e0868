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

/* Returns how many faces the pattern has, and writes them unless `to` is NULL. */
VF_INLINE uint32_t join_vertices(const vf_surface_args *a, uint32_t pattern,
                                 const cell_vertices *cell, int32_t *to)
{
    const vf_cell_case *faces = &a->cases[pattern];
    for (int i = 0; to && i < faces->faces * a->held.lattice.dim; i++) {
        const int vertex = faces->vertices[i], corner = (vertex >> 11) * 2 + (vertex & 1),
                  side = vertex >> 8 & 7;
        const vf_word_vertices *entry = cell->entries[corner];
        to[i] =
            (int32_t)entry->first[side] + vf_popcount(entry->sides[side] & cell->before[corner]);
    }
    return faces->faces;
}

VF_INLINE int32_t *after_faces(const vf_surface_args *a, int32_t *faces, uint32_t count)
{
    return faces ? faces + (size_t)count * (size_t)a->held.lattice.dim : NULL;
}

/* For a cell that may hold several bodies, each of which gets its own faces. */
VF_OUTLINE uint32_t join_each_body(const vf_surface_args *a, int64_t x, int64_t y, int64_t layer,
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
        count += join_vertices(a, pattern, &cell, after_faces(a, to, count));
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

VF_INLINE uint32_t pattern_at(const uint64_t flags[ROWS], int bit)
{
    uint32_t pattern = 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++)
        pattern |= (uint32_t)(flags[row] >> bit & 3) << 2 * row;
    return pattern;
}

/* Of the `cut` cells of a word, all at once. A loop of n vertices has n - 2 triangles, and a cell
 * has just one loop unless corners meet only across a wall or across the cell. */
VF_INLINE uint32_t count_inner_faces(const vf_surface_args *a, const uint64_t flags[ROWS],
                                     uint64_t cut)
{
    uint64_t edges[3][ROWS], doubtful = 0;
    VF_UNROLL
    for (int i = 0; i < ROWS; i++) {
        edges[0][i] = flags[i] ^ flags[i] >> 1;
        edges[1][i] = (flags[i & 2] ^ flags[(i & 2) + 1]) >> (i & 1);
        edges[2][i] = (flags[i / 2] ^ flags[i / 2 + 2]) >> (i & 1);
    }
    VF_UNROLL
    for (int i = 0; i < 2; i++)
        doubtful |= (edges[1][i] & edges[1][i + 2] & edges[2][i]) |
                    (edges[0][i] & edges[0][i + 2] & edges[2][2 * i]) |
                    (edges[0][2 * i] & edges[0][2 * i + 1] & edges[1][2 * i]);
    VF_UNROLL
    for (int row = 0; row < ROWS; row++)
        doubtful |= edges[0][row] & edges[1][row & 2] & edges[2][2 * (row & 1)] &
                    edges[0][3 - row] & edges[1][3 - (row & 2)] & edges[2][3 - 2 * (row & 1)];
    const uint64_t simple = cut & ~doubtful;
    int count = vf_popcount(simple);
    if (a->held.lattice.dim == 3) {
        count *= -2;
        VF_UNROLL
        for (int i = 0; i < ROWS; i++)
            VF_EACH_AXIS (k, 3)
                count += vf_popcount(edges[k][i] & simple);
    }
    for (doubtful &= cut; doubtful; doubtful &= doubtful - 1)
        count += a->cases[pattern_at(flags, vf_lowest_bit(doubtful))].faces;
    return (uint32_t)count;
}

/* The entries of a word's four rows, by the high byte of a case's vertex. */
typedef struct {
    uint64_t sides[8 * ROWS];
    uint32_t first[8 * ROWS];
} row_vertices;

VF_INLINE int32_t *number_vertices(const row_vertices *rows, const uint16_t *vertices, int count,
                                   int bit, int32_t *to)
{
    VF_UNROLL
    for (int i = 0; i < count; i++) {
        const unsigned side = vertices[i] >> 8, at = (uint8_t)(vertices[i] + bit);
        to[i] = (int32_t)rows->first[side] + vf_popcount(rows->sides[side] & ((1ULL << at) - 1));
    }
    return to + count;
}

/* Returns where the faces end. */
VF_INLINE int32_t *list_inner_faces(const vf_surface_args *a, const cell_word *cells,
                                    const uint64_t flags[ROWS], uint64_t cut, int32_t *to)
{
    enum { MOST = 3 * VF_MOST_FACES };
    row_vertices rows;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const vf_word_vertices *entry = &a->entries[a->entry_of[cells->words[row]]];
        memcpy(rows.sides + 8 * row, entry->sides, sizeof entry->sides);
        memcpy(rows.first + 8 * row, entry->first, sizeof entry->first);
    }
    uint16_t batch[VF_BATCH * MOST];
    int count = 0;
    for (; cut; cut &= cut - 1) {
        const int bit = vf_lowest_bit(cut);
        const vf_cell_case *faces = &a->cases[pattern_at(flags, bit)];
        const int vertices = faces->faces * a->held.lattice.dim;
        if (VF_BATCH == 1)
            to = number_vertices(&rows, faces->vertices, vertices, bit, to);
        for (int i = 0; VF_BATCH > 1 && i < MOST; i++)
            batch[count + i] = (uint16_t)(faces->vertices[i] + bit);
        count += VF_BATCH > 1 ? vertices : 0;
    }
    return number_vertices(&rows, batch, count, 0, to);
}

/* The last cell has corners in the next word. */
VF_INLINE uint32_t join_last_cell(const vf_surface_args *a, const cell_word *cells, int32_t *to)
{
    const vf_held_sites *held = &a->held;
    uint32_t pattern = 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++)
        pattern |= (uint32_t)(held->lattice.flags[cells->words[row]] >> cells->last |
                              (held->lattice.flags[cells->next[row]] & 1) << 1)
                   << 2 * row;
    if (held->seams_may_part && pattern && vf_ends_row(held, cells->at.column))
        return join_each_body(a, held->tiling.size[0] - 1, cells->at.y, cells->at.layer, to);
    if (!to || a->cases[pattern].faces == 0)
        return a->cases[pattern].faces;
    cell_vertices cell;
    VF_UNROLL
    for (int corner = 0; corner < CORNERS; corner++) {
        cell.entries[corner] =
            a->entries + a->entry_of[(corner % 2 ? cells->next : cells->words)[corner / 2]];
        cell.before[corner] = corner % 2 ? 0 : (1ULL << cells->last) - 1;
    }
    return join_vertices(a, pattern, &cell, to);
}

/* Of all but the last cell, for the sites of one body. */
VF_INLINE uint32_t join_inner_cells(const vf_surface_args *a, const cell_word *cells,
                                    const uint64_t flags[ROWS], int32_t *to)
{
    const uint64_t any = flags[0] | flags[1] | flags[2] | flags[3];
    const uint64_t all = flags[0] & flags[1] & flags[2] & flags[3];
    const uint64_t cut = (any | any >> 1) & ~(all & all >> 1) & ((1ULL << cells->last) - 1);
    if (!cut)
        return 0;
    if (!to)
        return count_inner_faces(a, flags, cut);
    const uint32_t corners = (uint32_t)(list_inner_faces(a, cells, flags, cut, to) - to);
    return a->held.lattice.dim == 3 ? corners / 3 : corners / 2;
}

VF_INLINE uint32_t join_plainly(const vf_surface_args *a, const cell_word *cells, int32_t *to)
{
    uint64_t flags[ROWS];
    VF_UNROLL
    for (int row = 0; row < ROWS; row++)
        flags[row] = a->held.lattice.flags[cells->words[row]];
    const uint32_t count = join_inner_cells(a, cells, flags, to);
    return count + join_last_cell(a, cells, after_faces(a, to, count));
}

/* Where droplets may touch, and no row lies across a seam. */
VF_INLINE uint32_t join_body_by_body(const vf_surface_args *a, const cell_word *cells, int32_t *to)
{
    const vf_held_sites *held = &a->held;
    uint64_t left[ROWS], in_last_cell = 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        left[row] = held->lattice.flags[cells->words[row]];
        in_last_cell |= left[row] >> cells->last | (held->lattice.flags[cells->next[row]] & 1);
    }
    uint32_t count = 0;
    while (left[0] | left[1] | left[2] | left[3]) {
        uint64_t body = 0, own[ROWS];
        VF_UNROLL
        for (int row = 0; row < ROWS; row++) {
            if (!body && left[row])
                body = held->owners[vf_run_of(held, cells->words[row], vf_lowest_bit(left[row]))];
            own[row] = left[row] ? vf_sites_of_body(held, cells->words[row], ~0ULL, body) : 0;
            left[row] &= ~own[row];
        }
        count += join_inner_cells(a, cells, own, after_faces(a, to, count));
    }
    if (in_last_cell)
        count += join_each_body(a, 64 * cells->at.column + cells->last, cells->at.y,
                                cells->at.layer, after_faces(a, to, count));
    return count;
}

/* A quick test that settles most words of a field with little surface. */
VF_INLINE bool is_uniform(const vf_surface_args *a, vf_word_place at)
{
    const vf_held_sites *held = &a->held;
    const int64_t up = held->lattice.dim == 3 ? held->lattice.row_words : 0;
    if (at.y < 0 || (up && at.y + 1 == held->tiling.size[1]) || at.layer + 1 == held->layers)
        return false;
    const uint64_t *flags = held->lattice.flags + vf_row_start(held, at.y, at.layer) + at.column;
    const int64_t next = vf_ends_row(held, at.column) ? -at.column : 1;
    uint64_t any = 0, all = ~0ULL;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const uint64_t *word = flags + row % 2 * up + row / 2 * held->layer_words;
        any |= word[0] | (word[next] & 1);
        all &= word[0] & (0 - (word[next] & 1));
    }
    return !any || (!~all && at.column > 0 && next == 1 && !held->lattice.starts);
}

/* Counts the faces if `to` is NULL, and otherwise writes them. */
VF_INLINE uint32_t join_cells(const vf_surface_args *a, int64_t index, int32_t *to)
{
    const vf_held_sites *held = &a->held;
    cell_word cells;
    vf_word_place at = vf_place_word(held, (uint32_t)index, a->cell_rows);
    at.y += a->first_cell_row;
    at.layer += a->first_cell_layer;
    if (!to && is_uniform(a, at))
        return 0;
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
    const bool on_seam = (held->seams_may_part || held->lattice.starts) &&
                         ((held->tiling.periodic[1] && at.y + 1 == held->tiling.size[1]) ||
                          held->first_layer + at.layer + 1 == held->tiling.size[2]);
    uint32_t count = 0;
    if (at.column == 0 && !held->tiling.periodic[0] && (any & 1 || on_seam))
        count = join_each_body(a, -1, at.y, at.layer, to);
    to = after_faces(a, to, count);
    if (on_seam)
        return count + join_with_care(a, &cells, held->sheared, to);
    return count +
           (held->lattice.starts ? join_body_by_body(a, &cells, to) : join_plainly(a, &cells, to));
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
