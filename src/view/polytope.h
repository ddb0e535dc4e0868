/* A convex polygon or polyhedron, cut from a box by planes. It is for drawing: its arithmetic is
 * rounded, but its surface stays closed whatever the rounding. */
#ifndef VF_VIEW_POLYTOPE_H
#define VF_VIEW_POLYTOPE_H

#include <stdbool.h>
#include <stdint.h>

/** A corner has one edge for each dimension. In 2D edge 0 leads on counter-clockwise, and edge 1
 *  back. In 3D a walk round a face leaves each corner by the edge after that by which it came. */
typedef struct {
    double at[3];
    double height; /* above the latest plane */
    int32_t next[3];
    int32_t beyond[3]; /* the label of the face along which each edge leads */
    int32_t place;     /* its number once corners are dropped or welded */
    uint8_t back[3];   /* the number of each edge at its other end */
    uint8_t walked;    /* a bit for each edge */
} vfv_corner;

/** Starts as {.dim = dim}. Free `corners` at the end. */
typedef struct {
    int dim;
    double rounding; /* corners that are outside by less are on the plane */
    int32_t count, room;
    vfv_corner *corners;
} vfv_polytope;

/** Its faces have the label -1. This call and the next return false if memory runs out. */
bool vfv_start_box(vfv_polytope *shape, const double low[3], const double high[3]);

/** Keeps the part where the product with `normal` is at most `offset`. */
bool vfv_cut(vfv_polytope *shape, const double normal[3], double offset, int32_t label);

/** Gives each corner, as its `place`, the first of those that only rounding sets apart from it. */
void vfv_weld(vfv_polytope *shape);

static inline int vfv_edge_after(int edge)
{
    return edge == 2 ? 0 : edge + 1;
}

/** Moves one edge on round a face of a polyhedron. */
static inline void vfv_walk(const vfv_corner *corners, int32_t *corner, int *edge)
{
    const vfv_corner *from = &corners[*corner];
    *corner = from->next[*edge];
    *edge = vfv_edge_after(from->back[*edge]);
}

#endif
