/* Joins the vertices of each cell into faces, from the flags alone. A thread takes the cells whose
 * first corners share a word. In 2D a cell's two rows in each layer are the same one. */
#define VF_REGISTERS 96
#include "launch.h"
#include "notes.h"

enum { CORNERS = 8, ROWS = 4, MOST_NOTES = 896 };

/* Where the next face goes. Nothing is written while faces are only counted. */
typedef struct {
    uint32_t next;
    bool lists;
    uint32_t first_noted; /* on a GPU, the face of the first of the notes */
    vf_face_note *notes;
} face_cursor;

/* A word of cells, and the words that hold their corners. Odd corners of the last are in `next`. */
typedef struct {
    vf_word_place at;
    uint32_t index;
    int last;
    bool askew;
    uint32_t words[ROWS], next[ROWS];
} cell_word;

/* Without a pattern yet. The cell before a wall has the bit -1. */
VF_INLINE vf_face_note note_cell(const vf_held_sites *held, const cell_word *cells, int bit)
{
    const int64_t word = vf_row_start(held, cells->at.y, cells->at.layer) + cells->at.column;
    const vf_face_note note = {cells->askew ? cells->index : (uint32_t)word,
                               bit,
                               0,
                               0,
                               bit == cells->last,
                               vf_ends_row(held, cells->at.column),
                               cells->at.y + 1 == held->tiling.size[1],
                               cells->askew};
    return note;
}

VF_INLINE face_cursor add_cell(const vf_surface_args *a, vf_face_note note, uint32_t pattern,
                               face_cursor to)
{
    const uint32_t faces = a->cases[pattern].faces;
    note.pattern = pattern & 255;
    VF_ROLLED
    for (uint32_t face = 0; to.lists && face < faces; face++) {
        note.face = face & 7;
        if (VF_BATCH > 1)
            vf_write_face(a, note, to.next + face);
        else if (to.next + face - to.first_noted < MOST_NOTES)
            to.notes[to.next + face - to.first_noted] = note;
    }
    to.next += faces;
    return to;
}

/* For a cell that may hold several bodies, each of which gets its own faces. */
VF_OUTLINE uint32_t join_bodies_at(const vf_surface_args *a, vf_word_place at, vf_face_note note,
                                   face_cursor to)
{
    const vf_held_sites *held = &a->held;
    uint64_t bodies[CORNERS];
    uint32_t left = 0;
    VF_UNROLL
    for (int corner = 0; corner < CORNERS; corner++) {
        vf_held_site site;
        bodies[corner] =
            vf_find_corner(held, at, note.bit, corner, &site) ? vf_body_of(held, &site) : 0;
        left |= (uint32_t)(bodies[corner] != 0) << corner;
    }
    while (left) {
        const uint64_t body = bodies[vf_lowest_bit(left)];
        uint32_t pattern = 0;
        VF_UNROLL
        for (int corner = 0; corner < CORNERS; corner++)
            pattern |= (uint32_t)(bodies[corner] == body) << corner;
        to = add_cell(a, note, pattern, to);
        left &= ~pattern;
    }
    return to.next;
}

VF_INLINE face_cursor join_each_body(const vf_surface_args *a, const cell_word *cells, int bit,
                                     face_cursor to)
{
    to.next = join_bodies_at(a, cells->at, note_cell(&a->held, cells, bit), to);
    return to;
}

VF_INLINE uint64_t sites_with_vertices(const vf_surface_args *a, int64_t word)
{
    if (a->entry_of[word] == a->entry_of[word + 1])
        return 0;
    const uint64_t *sides = a->entries[a->entry_of[word]].sides;
    return sides[0] | sides[1] | sides[2] | sides[3] | sides[4] | sides[5];
}

VF_INLINE face_cursor join_with_care(const vf_surface_args *a, const cell_word *cells,
                                     face_cursor to)
{
    uint64_t chosen = cells->askew ? vf_bits_between(0, cells->last) : 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const uint64_t sites = sites_with_vertices(a, cells->words[row]);
        chosen |=
            sites | sites >> 1 | (sites_with_vertices(a, cells->next[row]) & 1) << cells->last;
    }
    for (; chosen; chosen &= chosen - 1)
        to = join_each_body(a, cells, vf_lowest_bit(chosen), to);
    return to;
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

/* On a CPU, the vertices of all `cut` cells of a word are numbered in one loop. */
VF_INLINE face_cursor list_as_batch(const vf_surface_args *a, const cell_word *cells,
                                    const uint64_t flags[ROWS], uint64_t cut, face_cursor to)
{
    enum { MOST = 3 * VF_MOST_FACES };
    const int dim = a->held.lattice.dim;
    uint64_t sides[8 * ROWS]; /* by the high byte of a case's vertex */
    uint32_t first[8 * ROWS];
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const uint32_t at = a->entry_of[cells->words[row]], base = vf_first_vertex_of(a, at);
        uint16_t before[8]; /* a whole vector */
        memcpy(sides + 8 * row, a->entries[at].sides, sizeof a->entries->sides);
        memcpy(before, (const char *)&a->entries[at] + offsetof(vf_word_vertices, before),
               sizeof before);
        VF_VECTOR_LOOP()
        for (int side = 0; side < 8; side++)
            first[8 * row + side] = base + before[side];
    }
    uint16_t batch[VF_BATCH * MOST];
    int faces = 0;
    for (; cut; cut &= cut - 1) {
        const int bit = vf_lowest_bit(cut);
        const vf_cell_case *cell = &a->cases[pattern_at(flags, bit)];
        for (int i = 0; i < MOST; i++)
            batch[faces * dim + i] = (uint16_t)(cell->vertices[i] + bit);
        faces += cell->faces;
    }
    int32_t *corners = a->faces + (size_t)to.next * (size_t)dim;
    VF_UNROLL
    for (int i = 0; i < faces * dim; i++) {
        const unsigned side = batch[i] >> 8, at = (uint8_t)batch[i];
        corners[i] = (int32_t)first[side] + vf_popcount(sides[side] & ((1ULL << at) - 1));
    }
    to.next += (uint32_t)faces;
    return to;
}

/* The last cell has corners in the next word. */
VF_INLINE face_cursor join_last_cell(const vf_surface_args *a, const cell_word *cells,
                                     face_cursor to)
{
    const vf_held_sites *held = &a->held;
    uint32_t pattern = 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++)
        pattern |= (uint32_t)(held->lattice.flags[cells->words[row]] >> cells->last |
                              (held->lattice.flags[cells->next[row]] & 1) << 1)
                   << 2 * row;
    if (held->seams_may_part && pattern && vf_ends_row(held, cells->at.column))
        return join_each_body(a, cells, cells->last, to);
    return add_cell(a, note_cell(held, cells, cells->last), pattern, to);
}

/* Of all but the last cell, for the sites of one body. */
VF_INLINE face_cursor join_inner_cells(const vf_surface_args *a, const cell_word *cells,
                                       const uint64_t flags[ROWS], face_cursor to)
{
    const uint64_t any = flags[0] | flags[1] | flags[2] | flags[3];
    const uint64_t all = flags[0] & flags[1] & flags[2] & flags[3];
    uint64_t cut = (any | any >> 1) & ~(all & all >> 1) & ((1ULL << cells->last) - 1);
    if (!cut)
        return to;
    if (!to.lists) {
        to.next += count_inner_faces(a, flags, cut);
        return to;
    }
    if (VF_BATCH > 1)
        return list_as_batch(a, cells, flags, cut, to);
    vf_face_note note = note_cell(&a->held, cells, 0);
    for (; cut; cut &= cut - 1) {
        const int bit = vf_lowest_bit(cut);
        note.bit = bit & 63;
        to = add_cell(a, note, pattern_at(flags, bit), to);
    }
    return to;
}

VF_INLINE face_cursor join_plainly(const vf_surface_args *a, const cell_word *cells, face_cursor to)
{
    uint64_t flags[ROWS];
    VF_UNROLL
    for (int row = 0; row < ROWS; row++)
        flags[row] = a->held.lattice.flags[cells->words[row]];
    return join_last_cell(a, cells, join_inner_cells(a, cells, flags, to));
}

/* Where droplets may touch, and no row lies across a seam. */
VF_INLINE face_cursor join_body_by_body(const vf_surface_args *a, const cell_word *cells,
                                        face_cursor to)
{
    const vf_held_sites *held = &a->held;
    uint64_t left[ROWS], in_last_cell = 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        left[row] = held->lattice.flags[cells->words[row]];
        in_last_cell |= left[row] >> cells->last | (held->lattice.flags[cells->next[row]] & 1);
    }
    while (left[0] | left[1] | left[2] | left[3]) {
        uint64_t body = 0, own[ROWS];
        VF_UNROLL
        for (int row = 0; row < ROWS; row++) {
            if (!body && left[row])
                body = held->owners[vf_run_of(held, cells->words[row], vf_lowest_bit(left[row]))];
            own[row] = left[row] ? vf_sites_of_body(held, cells->words[row], ~0ULL, body) : 0;
            left[row] &= ~own[row];
        }
        to = join_inner_cells(a, cells, own, to);
    }
    return in_last_cell ? join_each_body(a, cells, cells->last, to) : to;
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

/* Returns where the faces of a word of cells end. */
VF_INLINE uint32_t join_cells(const vf_surface_args *a, int64_t index, face_cursor to)
{
    const vf_held_sites *held = &a->held;
    const vf_word_place at = vf_place_cells(a, (uint32_t)index);
    if (!to.lists && is_uniform(a, at))
        return to.next;
    cell_word cells;
    cells.at = at;
    cells.index = (uint32_t)index;
    cells.last = vf_last_bit(held, at.column);
    uint64_t any = 0;
    VF_UNROLL
    for (int row = 0; row < ROWS; row++) {
        const int64_t start =
            vf_row_beside(held, at.y + (held->lattice.dim == 3 && row & 1), at.layer + row / 2);
        cells.words[row] = (uint32_t)(start + at.column);
        cells.next[row] = (uint32_t)vf_next_word(held, start, at.column);
        any |= held->lattice.flags[cells.words[row]];
    }
    const bool on_seam = (held->seams_may_part || held->lattice.starts) &&
                         ((held->tiling.periodic[1] && at.y + 1 == held->tiling.size[1]) ||
                          held->first_layer + at.layer + 1 == held->tiling.size[2]);
    cells.askew = on_seam && held->sheared;
    if (at.column == 0 && !held->tiling.periodic[0] && (any & 1 || on_seam))
        to = join_each_body(a, &cells, -1, to);
    if (on_seam)
        return join_with_care(a, &cells, to).next;
    return (held->lattice.starts ? join_body_by_body(a, &cells, to) : join_plainly(a, &cells, to))
        .next;
}

VF_INLINE void count_mesh_faces(const vf_surface_args *a, int64_t index)
{
    const face_cursor none = {0, false, 0, NULL};
    a->first_face[index] = join_cells(a, index, none);
}
VF_KERNEL(count_mesh_faces, vf_surface_args, VF_HEAVY)

/* Words differ widely in their faces, and a GPU is slow to write to scattered places. So the thread
 * of a word only leaves notes, and the warp then makes their faces in turn. */
VF_INLINE void list_in_warp(const vf_surface_args *a, int64_t index, uint32_t first, uint32_t end)
{
    enum { THREADS = VF_ON_GPU(VF_BLOCK(VF_HEAVY)) };
    VF_SHARED vf_face_note notes[THREADS / VF_WARP][MOST_NOTES];
    face_cursor to = {first, true, VF_FROM_LANE(VF_WARP, first, 0),
                      notes[vf_lane(THREADS) / VF_WARP]};
    const uint32_t warp_end = VF_FROM_LANE(VF_WARP, end, VF_WARP - 1);
    for (; to.first_noted < warp_end; to.first_noted += MOST_NOTES) {
        const uint32_t count = VF_MIN(warp_end - to.first_noted, (uint32_t)MOST_NOTES);
        if (VF_MAX(first, to.first_noted) < VF_MIN(end, to.first_noted + count))
            join_cells(a, index, to);
        vf_meet(VF_WARP);
        for (uint32_t i = (uint32_t)vf_lane(VF_WARP); i < count; i += VF_WARP)
            vf_write_face(a, to.notes[i], to.first_noted + i);
        vf_meet(VF_WARP);
    }
}

VF_INLINE void list_mesh_faces(const vf_surface_args *a, int64_t index, bool is_own)
{
    const face_cursor to = {a->first_face[index + !is_own], true, 0, NULL};
    const uint32_t end = a->first_face[index + 1];
    if (VF_BATCH == 1)
        list_in_warp(a, index, to.next, end);
    else if (to.next != end)
        join_cells(a, index, to);
}
VF_KERNEL_IN_WARPS(list_mesh_faces, list_mesh_faces, vf_surface_args, VF_HEAVY)
