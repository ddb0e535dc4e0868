/* Kernels that make the mesh round bodies, and measure it.
 *
 * Each side of a site that does not face its own body has one vertex. A cell is a cube of eight
 * sites, and joins the vertices on its edges. */
#ifndef VF_SURFACE_MARCHING_H
#define VF_SURFACE_MARCHING_H

#include "bodies.h"
#include "lanes.h"
#include "route.h"

/* A CPU gathers work into batches, which it does as vectors and without branches. On a GPU a batch
 * is one item, in registers. */
#define VF_BATCH VF_GPU_OR_CPU(1, 64)
#ifdef __CUDACC__
#define VF_BATCHED VF_INLINE
#define VF_INDEPENDENT
#else
#define VF_BATCHED VF_OUTLINE
#ifdef __clang__
#define VF_INDEPENDENT
#else
#define VF_INDEPENDENT _Pragma("GCC ivdep")
#endif
#endif

/* Side 2 * axis looks up that axis, and the next side down. */
enum { VF_SIDES = 6, VF_CASES = 256, VF_MOST_FACES = 6 };

enum { VF_ENTRIES_AT_ONCE = 64, VF_VERTEX_LOT = 16 };

VF_INLINE int vf_step_along(int side, int axis)
{
    return (side == 2 * axis) - (side == 2 * axis + 1);
}

VF_INLINE bool vf_find_beside(const vf_held_sites *held, const vf_held_site *site, int side,
                              vf_held_site *other)
{
    return vf_find_site(held, site->x + vf_step_along(side, 0), site->y + vf_step_along(side, 1),
                        site->layer, vf_step_along(side, 2), other);
}

/* The faces for one pattern of corners. Bit k of a corner's number is its place along axis k. A
 * vertex is (corner / 2 * 8 + side) << 8 | corner % 2, so that adding the cell's bit gives that of
 * its site. */
typedef struct {
    uint16_t vertices[3 * VF_MOST_FACES];
    uint16_t faces;
} vf_cell_case;

/* The vertices of a word that has any. They are numbered side by side, and then along x. */
typedef struct VF_ALIGNED(16) {
    uint64_t sides[VF_SIDES];
    uint16_t before[VF_SIDES]; /* how many the earlier sides have */
    uint32_t word;             /* counted from the start of the slab */
} vf_word_vertices;

/* The values of the slab, and of the halos before and after it. */
typedef struct {
    const void *slab, *halos;
    vf_type type;
    int64_t bytes;         /* of a value */
    int64_t stride;        /* of the slab's rows */
    const uint64_t *fluid; /* as the flags, or NULL */
    double threshold;
    bool below;
    bool jump; /* they are labels, or there are just two, so they do not place a surface */
} vf_held_values;

/* The finite values of the fluid outside droplets and inside them, as vf_ordered_bits. */
typedef struct {
    uint64_t highest[2], not_lowest[2];
    uint32_t has_third;
} vf_levels;

/* The outward direction at a vertex, from the shape of its body; see steps.h. */
typedef struct VF_ALIGNED(4) {
    int8_t along[3];
    bool is_step;
} vf_step_slope;

/* A sum of 64-bit terms, as the sums of their low and high halves. */
typedef struct {
    uint64_t low, high;
} vf_wide_sum;

typedef struct {
    vf_wide_sum area, volume;
} vf_measures;

/* A rank also makes the vertices of the layer after its slab, and keeps them after its own. */
typedef struct {
    vf_held_sites held;
    vf_held_values values;
    vf_levels *levels;
    int64_t sites_at_once, survey_stride;
    uint32_t *entry_of; /* for each held word */
    vf_word_vertices *entries;
    uint32_t *entry_vertices; /* for each entry: where its vertices begin in the arrays */
    uint32_t *lot_entries;    /* for each VF_VERTEX_LOT vertices: the entry of the first */
    int64_t entry_count;
    uint32_t own_entries, own_vertices;
    uint32_t first_vertex, first_in_halo; /* in the whole mesh */

    double origin[3], spacing[3]; /* by x, row and layer */
    float per_spacing[3];
    float margin; /* that a vertex keeps from the sites */
    float *vertices, *normals;
    int32_t *droplets;
    vf_step_slope *slopes; /* for each vertex; NULL unless steps are to be taken out of areas */

    const vf_cell_case *cases;
    int64_t first_cell_row, first_cell_layer; /* -1 where cells reach beyond an end, or else 0 */
    uint32_t cell_rows;                       /* in a layer */
    uint32_t *first_face;                     /* for each word of cells */
    int32_t *faces;
    int64_t face_count, faces_at_once;

    vf_directory directory;
    uint32_t unowned; /* where the measures of percolating clusters go */
    double area_scale, volume_scale;
    vf_measures *measures;
    const vf_measures *received;
    const uint32_t *received_for;
} vf_surface_args;

/* In the whole mesh. */
VF_INLINE uint32_t vf_first_vertex_of(const vf_surface_args *a, uint32_t entry)
{
    return a->entry_vertices[entry] +
           (entry < a->own_entries ? a->first_vertex : a->first_in_halo - a->own_vertices);
}

/* levels.c: for every `survey_stride`th piece of a row, of `sites_at_once`. */
VF_DECLARE_KERNEL(survey_levels, vf_surface_args)
/* sides.c: two for each word of the slab and of the layer after it, round a scan. */
VF_DECLARE_KERNEL(mark_surface_words, vf_surface_args)
VF_DECLARE_KERNEL(list_surface_words, vf_surface_args)
/* vertices.c, after a scan. With few threads: for each VF_ENTRIES_AT_ONCE. With many: for each
 * entry, and then for each vertex. */
VF_DECLARE_KERNEL(place_entries, vf_surface_args)
VF_DECLARE_KERNEL(mark_vertex_lots, vf_surface_args)
VF_DECLARE_KERNEL(place_vertices, vf_surface_args)
/* faces.c: two for each word of cells, round a scan. */
VF_DECLARE_KERNEL(count_mesh_faces, vf_surface_args)
VF_DECLARE_KERNEL(list_mesh_faces, vf_surface_args)
/* measures.c: for each `faces_at_once`; for each measure received. */
VF_DECLARE_KERNEL(measure_mesh_faces, vf_surface_args)
VF_DECLARE_KERNEL(add_received_measures, vf_surface_args)

#endif
