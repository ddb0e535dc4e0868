/* Kernels that build each point's Voronoi cell, and read its row of links off the faces.
 *
 * There are three passes, and each takes what the one before gave up. The first two keep a small
 * cell in single precision and find neighbours by bins, then by the tree. The last has room for
 * any cell and any tie, and turns to a doubling sample where the tree prunes nothing. A short
 * cut settles most cells before them. All give the same answer. The three passes are compiled once
 * more for cells that are weighted by radius. */
#ifndef VF_STARS_H
#define VF_STARS_H

#include "lanes.h"
#include "radii.h"

enum { VF_ROW_LANES = VF_ON_GPU(4) }; /* that go along a row of links together */

/* Threads of a GPU that wrap one cell. In 3D one thread's spokes would not fit fast memory. */
#define VF_WRAP_LANES(dim) ((dim) == 2 ? 1 : 8)
/* Cells that a thread of a CPU wraps in step, in the lanes of its vectors. */
#define VF_WRAP_PACK(dim) ((dim) == 2 ? 16 : 8)

/* Bits that are set at fluid sites, for the layers round a rank's slab. */
typedef struct {
    const uint64_t *fluid; /* NULL if there is no mask */
    int64_t size[3], first_layer;
} vf_mask;

#define VF_FOR_SECOND_PASS VF_NONE
#define VF_FOR_LAST_PASS (VF_NONE - 1)

/* What a star gives besides its row. */
typedef struct {
    uint32_t twin;    /* the slot in the same place that has the cell, or VF_NONE */
    uint32_t touches; /* VF_TOUCH_ bits, or VF_NONE if another rank has this point's cell */
} vf_star;

/* A neighbour within the sample of stars/doubling.h, as an entry in the row of `own`. */
typedef struct {
    uint32_t point, shift, own;
    uint32_t next_cutter; /* the next entry of a new point that names the same old one */
} vf_sample_entry;

typedef enum { VF_START_SAMPLE, VF_PLACE_NEW, VF_REBUILD_ALL, VF_WRITE_STARS } vf_sample_step;

#define VF_NEW_IN_SAMPLE (VF_NONE - 1)

/* Every `stride`-th distinct point along the tree's curve. Points go by their place in the tree. */
typedef struct {
    uint32_t *distinct, *cutters;
    vf_stretch *rows;
    vf_sample_entry *entries;
    uint32_t room, stride;
    uint32_t count; /* of the cells in this step */
    vf_sample_step step;
} vf_sample;

typedef struct {
    vf_search search;
    vf_radii radii;
    vf_mask mask;
    vf_counts *counts;
    bool as_simplices;       /* rows list simplices, not links, and no tie is left unbroken */
    bool keeps_hidden_faces; /* even those that lie wholly on solid sites */

    /* For each slot. A row longer than `stride` lies after `spill`, at the place it names. */
    uint32_t *lengths; /* or the pass that is to build the star */
    vf_star *stars;
    double *volumes; /* NULL if cells are not measured, like `areas` */
    uint64_t *rows;
    double *areas;
    size_t spill;
    uint32_t stride, spill_room;

    /* Places in the tree: for the second pass, for the last, and handed back by that. */
    uint32_t *hard, *leftovers, *unfinished;
    uint32_t *unwrapped; /* places in the bins, for the first pass */
    vf_range held;
    int turns;              /* cells that each group of lanes wraps */
    uint8_t *short_lengths; /* if set, wrapping leaves `lengths` and `stars` to lengthen_stars */
    bool skip_second_pass;
    char *scratch; /* VF_EXACT_STAR_BYTES for each team */
    uint32_t cell_room;
    uint64_t most_effort; /* that the last pass may spend on the tree */
    vf_sample sample;

    /* The rows, packed. */
    const uint64_t *indices; /* of the slots in the whole frame; NULL if they are the same */
    uint64_t *links;
    double *link_areas;
} vf_star_args;

#define VF_WANTS_ONLY_LINKS(a) (!(a)->as_simplices && !(a)->volumes)

/* Of a cell that touches nothing. */
VF_INLINE void vf_set_inner_star(const vf_star_args *a, uint32_t slot, uint32_t length)
{
    const vf_star star = {VF_NONE, 0};
    a->stars[slot] = star;
    a->lengths[slot] = length;
}

/* Members of a team that can do exact arithmetic at once. */
enum { VF_RECKONERS = 8 };

enum { VF_EXACT_LIMBS = 84, VF_EXACT_NUMBERS = 28, VF_EXACT_BYTES_PER_VERTEX = 120 };

#define VF_EXACT_STAR_BYTES(room)                                                                  \
    ((size_t)VF_RECKONERS * VF_EXACT_NUMBERS * 4 * (VF_EXACT_LIMBS + 8) +                          \
     (size_t)(room)*VF_EXACT_BYTES_PER_VERTEX)

/* stars/: in whole warps; for each place in the bins, each hard star, and each member of each team.
 */
VF_DECLARE_KERNEL(wrap_stars2, vf_star_args)
VF_DECLARE_KERNEL(wrap_stars3, vf_star_args)
VF_DECLARE_KERNEL(stars_by_bins2, vf_star_args)
VF_DECLARE_KERNEL(stars_by_bins3, vf_star_args)
VF_DECLARE_KERNEL(stars_by_tree2, vf_star_args)
VF_DECLARE_KERNEL(stars_by_tree3, vf_star_args)
VF_DECLARE_KERNEL(exact_stars2, vf_star_args)
VF_DECLARE_KERNEL(exact_stars3, vf_star_args)
VF_DECLARE_KERNEL(sample_stars2, vf_star_args)
VF_DECLARE_KERNEL(sample_stars3, vf_star_args)
VF_DECLARE_KERNEL(weighted_stars_by_bins2, vf_star_args)
VF_DECLARE_KERNEL(weighted_stars_by_bins3, vf_star_args)
VF_DECLARE_KERNEL(weighted_stars_by_tree2, vf_star_args)
VF_DECLARE_KERNEL(weighted_stars_by_tree3, vf_star_args)
VF_DECLARE_KERNEL(weighted_exact_stars2, vf_star_args)
VF_DECLARE_KERNEL(weighted_exact_stars3, vf_star_args)

/* stars/pack.c: three for each place in the tree; two for each slot, round a scan. */
VF_DECLARE_KERNEL(list_hard_stars, vf_star_args)
VF_DECLARE_KERNEL(mark_first_twins, vf_star_args)
VF_DECLARE_KERNEL(list_first_twins, vf_star_args)
VF_DECLARE_KERNEL(lengthen_stars, vf_star_args)
VF_DECLARE_KERNEL(pack_rows, vf_star_args)

#endif
