/* Cuts by the graph of corners and edges, after Powell and Abel, J. Comput. Phys. 297, 340 (2015):
 * each edge that leaves the kept side ends in a new corner, and a walk round each face joins those.
 */
#include "view/polytope.h"

#include "stats/box.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* Corners are welded if they are this close, relative to the reach of the whole. */
static const double weld_distance = 1e-9;

static bool make_room(vfv_polytope *shape, int64_t count)
{
    if (count <= shape->room)
        return true;
    vfv_corner *corners =
        count < INT32_MAX / 2 ? realloc(shape->corners, 2 * count * sizeof *corners) : NULL;
    if (!corners)
        return false;
    shape->corners = corners;
    shape->room = (int32_t)(2 * count);
    return true;
}

bool vfv_start_box(vfv_polytope *shape, const double low[3], const double high[3])
{
    if (!make_room(shape, 8))
        return false;
    shape->count = 1 << shape->dim;
    shape->rounding = 0;
    for (int k = 0; k < shape->dim; k++)
        shape->rounding += DBL_EPSILON * (high[k] - low[k]);
    for (int i = 0; i < shape->count; i++) {
        vfv_corner *corner = &shape->corners[i];
        const int mirrored = __builtin_parity((unsigned)i);
        *corner = (vfv_corner){.beyond = {-1, -1, -1}};
        for (int k = 0; k < shape->dim; k++) {
            corner->at[k] = i >> k & 1 ? high[k] : low[k];
            const int edge = mirrored ? shape->dim - 1 - k : k;
            corner->next[edge] = i ^ 1 << k;
            corner->back[edge] = (uint8_t)(shape->dim - 1 - edge);
        }
    }
    return true;
}

static void join(vfv_corner *corners, int32_t a, int edge_of_a, int32_t b, int edge_of_b)
{
    corners[a].next[edge_of_a] = b;
    corners[a].back[edge_of_a] = (uint8_t)edge_of_b;
    corners[b].next[edge_of_b] = a;
    corners[b].back[edge_of_b] = (uint8_t)edge_of_a;
}

/* In 3D the new corner's edge 0 leads back to the kept one. */
static void end_edge(vfv_polytope *shape, int32_t kept, int edge, int32_t label)
{
    vfv_corner *inside = &shape->corners[kept], *made = &shape->corners[shape->count];
    const vfv_corner *outside = &shape->corners[inside->next[edge]];
    const double part = inside->height / (inside->height - outside->height);
    for (int k = 0; k < 3; k++)
        made->at[k] = inside->at[k] + part * (outside->at[k] - inside->at[k]);
    made->height = 0;
    if (shape->dim == 2) {
        made->beyond[0] = edge == 0 ? label : outside->beyond[0];
    } else {
        made->beyond[0] = inside->beyond[vfv_edge_after(edge)];
        made->beyond[1] = inside->beyond[edge];
        made->beyond[2] = label;
    }
    join(shape->corners, kept, edge, shape->count++, shape->dim == 2 ? 1 - edge : 0);
}

/* Rounding may put a polygon's corners outside in several stretches. The edges of one stretch are
 * bridged at a time, so the polygon stays one loop. */
static void cut_polygon(vfv_polytope *shape, int32_t old_count, int32_t label)
{
    vfv_corner *corners = shape->corners;
    for (int32_t before = 0; before < old_count; before++) {
        int32_t after = corners[before].next[0];
        if (corners[before].height > 0 || !(corners[after].height > 0))
            continue;
        while (corners[after].height > 0)
            after = corners[after].next[0];
        const int32_t made = shape->count;
        end_edge(shape, before, 0, label);
        end_edge(shape, after, 1, label);
        join(corners, made, 0, made + 1, 1);
    }
}

static void cut_polyhedron(vfv_polytope *shape, int32_t old_count, int32_t label)
{
    vfv_corner *corners = shape->corners;
    for (int32_t i = 0; i < old_count; i++)
        for (int edge = 0; corners[i].height > 0 && edge < 3; edge++)
            if (!(corners[corners[i].next[edge]].height > 0))
                end_edge(shape, corners[i].next[edge], corners[i].back[edge], label);
    for (int32_t made = old_count; made < shape->count; made++) {
        int32_t corner = made;
        int edge = 0;
        do
            vfv_walk(corners, &corner, &edge);
        while (corner < old_count);
        join(corners, corner, 1, made, 2);
    }
}

/* Fills the place of each corner that is outside with the last of those that are not. */
static void drop_outside(vfv_polytope *shape)
{
    vfv_corner *corners = shape->corners;
    for (int32_t i = shape->count - 1; i >= 0; i--) {
        if (!(corners[i].height > 0) || i == --shape->count)
            continue;
        corners[i] = corners[shape->count];
        for (int edge = 0; edge < shape->dim; edge++) {
            const int32_t other = corners[shape->count].next[edge];
            join(corners, i, edge, other == shape->count ? i : other, corners[i].back[edge]);
        }
    }
}

bool vfv_cut(vfv_polytope *shape, const double normal[3], double offset, int32_t label)
{
    const int32_t count = shape->count;
    const double on_plane = shape->rounding * (fabs(normal[0]) + fabs(normal[1]) + fabs(normal[2]));
    int32_t outside = 0;
    for (int32_t i = 0; i < count; i++) {
        const double height = vfs_dot(normal, shape->corners[i].at) - offset;
        shape->corners[i].height = fabs(height) > on_plane ? height : 0;
        outside += height > on_plane;
    }
    if (outside == 0)
        return true;
    if (!make_room(shape, count + 3 * (int64_t)outside))
        return false;
    (shape->dim == 2 ? cut_polygon : cut_polyhedron)(shape, count, label);
    drop_outside(shape);
    return true;
}

static int32_t first_of(const vfv_corner *corners, int32_t corner)
{
    while (corners[corner].place != corner)
        corner = corners[corner].place;
    return corner;
}

void vfv_weld(vfv_polytope *shape)
{
    vfv_corner *corners = shape->corners;
    double reach = 0;
    for (int32_t i = 0; i < shape->count; i++) {
        const double squared = vfs_dot(corners[i].at, corners[i].at);
        reach = squared > reach ? squared : reach;
        corners[i].place = i;
        corners[i].walked = 0;
    }
    for (int32_t i = 0; i < shape->count; i++)
        for (int edge = 0; edge < shape->dim; edge++) {
            const int32_t other = corners[i].next[edge];
            double way[3];
            memcpy(way, corners[other].at, sizeof way);
            vfs_add_scaled(way, -1, corners[i].at);
            if (vfs_dot(way, way) > weld_distance * weld_distance * reach)
                continue;
            const int32_t a = first_of(corners, i), b = first_of(corners, other);
            corners[a > b ? a : b].place = a > b ? b : a;
        }
    for (int32_t i = 0; i < shape->count; i++)
        corners[i].place = corners[corners[i].place].place;
}
