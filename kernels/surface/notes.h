/* A face as a note of its cell, and the numbers of its vertices. */
#ifndef VF_SURFACE_NOTES_H
#define VF_SURFACE_NOTES_H

#include "marching.h"

typedef struct VF_ALIGNED(8) {
    uint32_t word; /* held, of the first corner; if askew, the index of the word of cells */
    signed bit : 8;
    unsigned pattern : 8, face : 8;
    unsigned ends_word : 1, ends_row : 1, ends_layer : 1;
    unsigned askew : 5; /* it lies across a sheared seam */
} vf_face_note;

VF_INLINE vf_word_place vf_place_cells(const vf_surface_args *a, uint32_t index)
{
    vf_word_place at = vf_place_word(&a->held, index, a->cell_rows);
    at.y += a->first_cell_row;
    at.layer += a->first_cell_layer;
    return at;
}

VF_INLINE bool vf_find_corner(const vf_held_sites *held, vf_word_place at, int bit, int corner,
                              vf_held_site *site)
{
    return vf_find_site(held, 64 * at.column + bit + (corner & 1),
                        at.y + (held->lattice.dim == 3 && corner & 2), at.layer, corner >> 2, site);
}

VF_INLINE int32_t vf_vertex_on(const vf_surface_args *a, uint32_t word, int bit, int side)
{
    const uint32_t at = a->entry_of[word];
    const vf_word_vertices *entry = &a->entries[at];
    return (int32_t)(vf_first_vertex_of(a, at) + entry->before[side]) +
           vf_popcount(entry->sides[side] & ((1ULL << bit) - 1));
}

/* `vertex` is as a case has it. */
VF_INLINE int32_t vf_number_vertex(const vf_surface_args *a, vf_face_note note, int vertex)
{
    const uint32_t row = a->held.lattice.row_words, layer = (uint32_t)a->held.layer_words;
    const bool in_next = vertex & note.ends_word;
    const uint32_t word = note.word + (in_next ? 1 - (note.ends_row ? row : 0) : 0) +
                          (vertex >> 11 & 1 ? row - (note.ends_layer ? layer : 0) : 0) +
                          (vertex >> 12 ? layer : 0);
    return vf_vertex_on(a, word, in_next ? 0 : note.bit + (vertex & 1), vertex >> 8 & 7);
}

VF_OUTLINE int32_t vf_number_askew_vertex(const vf_surface_args *a, vf_face_note note, int vertex)
{
    vf_held_site site;
    vf_find_corner(&a->held, vf_place_cells(a, note.word), note.bit,
                   (vertex >> 11) * 2 + (vertex & 1), &site);
    return vf_vertex_on(a, (uint32_t)vf_word_of(&a->held, &site), (int)(site.x & 63),
                        vertex >> 8 & 7);
}

VF_INLINE void vf_write_face_in(const vf_surface_args *a, int dim, vf_face_note note, uint32_t face)
{
    const uint16_t *vertices = a->cases[note.pattern].vertices + (int)note.face * dim;
    int32_t corners[3], *to = a->faces + (size_t)face * (size_t)dim;
    if (note.askew) {
        VF_ROLLED
        for (int k = 0; k < dim; k++)
            to[k] = vf_number_askew_vertex(a, note, vertices[k]);
        return;
    }
    VF_EACH_AXIS (k, dim)
        corners[k] = vf_number_vertex(a, note, vertices[k]);
    VF_EACH_AXIS (k, dim)
        to[k] = corners[k];
}

VF_INLINE void vf_write_face(const vf_surface_args *a, vf_face_note note, uint32_t face)
{
    if (a->held.lattice.dim == 3)
        vf_write_face_in(a, 3, note, face);
    else
        vf_write_face_in(a, 2, note, face);
}

#endif
