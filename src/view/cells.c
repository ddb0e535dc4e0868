/* The outlines of cells. Each is cut from the box by the planes towards its neighbours. */
#include "view/polytope.h"
#include "view/state.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_IN_BATCH = 256, MOST_IN_BATCH = 4096 };

void vfv_release_cells(vfv_cell_store *cells)
{
    free(cells->droplet);
    free(cells->beyond);
    free(cells->first_vertex);
    free(cells->first_face);
    free(cells->first_corner);
    free(cells->corners);
    free(cells->vertices);
}

#define RESIZE(array, count) resize(&(array), (count) * sizeof *(array))

static bool resize(void *array_address, size_t bytes)
{
    void *array = NULL;
    memcpy(&array, array_address, sizeof array);
    array = realloc(array, bytes);
    if (array)
        memcpy(array_address, &array, sizeof array);
    return array;
}

/* Makes room for as much more as `more` counts. No polytope has more faces than vertices. */
static bool make_room(vfv_cell_store *cells, const vfv_cell_store *more)
{
    const int64_t needed[] = {cells->count + more->count, cells->vertex_count + more->vertex_count,
                              cells->face_count + more->face_count,
                              cells->corner_count + more->corner_count};
    int64_t room[4];
    bool fits = true;
    for (int i = 0; i < 4; i++) {
        fits &= needed[i] < cells->room[i];
        room[i] = vf_most(cells->room[i], needed[i] + needed[i] / 2 + 1);
    }
    if (fits)
        return true;
    if (!(RESIZE(cells->droplet, room[0]) && RESIZE(cells->first_vertex, room[0]) &&
          RESIZE(cells->first_face, room[0]) && RESIZE(cells->vertices, 3 * room[1]) &&
          RESIZE(cells->beyond, vf_most(room[1], room[2])) &&
          RESIZE(cells->first_corner, room[2]) && RESIZE(cells->corners, room[3])))
        return false;
    memcpy(cells->room, room, sizeof room);
    return true;
}

static void empty(vfv_cell_store *cells)
{
    cells->count = cells->vertex_count = cells->face_count = cells->corner_count = 0;
}

/* Places are taken from the centre. Its own images keep a cell within half of all periods. */
static bool start_cell(const vf_view_frame *frame, const double *centre, vfv_polytope *shape)
{
    double low[3], high[3], reach = 0;
    for (int k = 0; k < 3; k++)
        reach += fabs(frame->period[k][0]) + fabs(frame->period[k][1]) + frame->period[k][2];
    for (int k = 0; k < 3; k++) {
        const bool periodic = frame->axis[k] == VF_AXIS_PERIODIC;
        low[k] = periodic ? -reach : frame->low[k] - centre[k];
        high[k] = periodic ? reach : frame->high[k] - centre[k];
    }
    return vfv_start_box(shape, low, high);
}

static bool cut_cell(const vf_view *view, int64_t droplet, vfv_polytope *shape)
{
    const vf_view_frame *frame = &view->frame;
    const double *centre = frame->centres + 3 * droplet;
    bool sound = start_cell(frame, centre, shape);
    for (int64_t i = view->first_neighbour[droplet];
         sound && i < view->first_neighbour[droplet + 1]; i++) {
        const vfv_neighbour *neighbour = &view->neighbours[i];
        double way[3];
        memcpy(way, frame->centres + 3 * (int64_t)neighbour->droplet, sizeof way);
        vfs_add_scaled(way, -1, centre);
        for (int k = 0; k < 3; k++)
            if (neighbour->shift[k])
                vfs_add_scaled(way, neighbour->shift[k], frame->period[k]);
        double twice_offset = vfs_dot(way, way);
        if (view->weighted) {
            const double own = frame->radii[droplet], other = frame->radii[neighbour->droplet];
            twice_offset += (own - other) * (own + other);
        }
        sound = vfv_cut(shape, way, twice_offset / 2, neighbour->droplet);
    }
    return sound;
}

/* Points come in any order, so a cell's neighbours may lie anywhere in memory. GCC would drop a
 * call that only prefetches. */
__attribute__((always_inline)) static inline void fetch_neighbours(const vf_view *view,
                                                                   int64_t droplet)
{
    for (int64_t i = view->first_neighbour[droplet]; i < view->first_neighbour[droplet + 1]; i++) {
        const double *centre = view->frame.centres + 3 * (int64_t)view->neighbours[i].droplet;
        __builtin_prefetch(centre);
        __builtin_prefetch(centre + 2);
    }
}

static void add_vertex(vfv_cell_store *cells, const double *centre, const vfv_corner *corner)
{
    for (int k = 0; k < 3; k++)
        cells->vertices[3 * cells->vertex_count + k] = centre[k] + corner->at[k];
    cells->vertex_count++;
}

static void add_polygon(vfv_cell_store *cells, const double *centre, const vfv_polytope *shape)
{
    const vfv_corner *corners = shape->corners, *corner = corners;
    for (int32_t i = 0; i < shape->count; i++, corner = &corners[corner->next[0]])
        if (corner->place != corners[corner->next[0]].place) {
            cells->beyond[cells->vertex_count] = corner->beyond[0];
            add_vertex(cells, centre, corner);
        }
}

/* A face that welding has shrunk to an edge or a corner is left out. */
static void add_face(vfv_cell_store *cells, int64_t first_vertex, vfv_corner *corners,
                     int32_t corner, int edge)
{
    const int64_t first = cells->corner_count;
    cells->beyond[cells->face_count] = corners[corner].beyond[edge];
    while (!(corners[corner].walked >> edge & 1)) {
        const int32_t place = corners[corner].place;
        corners[corner].walked |= 1 << edge;
        vfv_walk(corners, &corner, &edge);
        if (place != corners[corner].place)
            cells->corners[cells->corner_count++] = first_vertex + place;
    }
    if (cells->corner_count - first < 3)
        cells->corner_count = first;
    else
        cells->first_corner[cells->face_count++] = first;
}

static void add_polyhedron(vfv_cell_store *cells, const double *centre, vfv_polytope *shape)
{
    vfv_corner *corners = shape->corners;
    const int64_t first_vertex = cells->vertex_count;
    for (int32_t i = 0; i < shape->count; i++) {
        if (corners[i].place == i) {
            corners[i].place = (int32_t)(cells->vertex_count - first_vertex);
            add_vertex(cells, centre, &corners[i]);
        } else {
            corners[i].place = corners[corners[i].place].place;
        }
    }
    for (int32_t i = 0; i < shape->count; i++)
        for (int edge = 0; edge < 3; edge++)
            if (!(corners[i].walked >> edge & 1))
                add_face(cells, first_vertex, corners, i, edge);
}

static bool add_cell(const vf_view *view, int64_t droplet, vfv_polytope *shape,
                     vfv_cell_store *cells)
{
    fetch_neighbours(view, vf_least(droplet + 1, view->frame.count - 1));
    if (!cut_cell(view, droplet, shape))
        return false;
    const int64_t most = shape->count;
    const vfv_cell_store more = {
        .count = 1, .vertex_count = most, .face_count = most, .corner_count = 3 * most};
    if (!make_room(cells, &more))
        return false;
    cells->droplet[cells->count] = (int32_t)droplet;
    cells->first_vertex[cells->count] = cells->vertex_count;
    cells->first_face[cells->count++] = cells->face_count;
    vfv_weld(shape);
    if (shape->dim == 2)
        add_polygon(cells, view->frame.centres + 3 * droplet, shape);
    else
        add_polyhedron(cells, view->frame.centres + 3 * droplet, shape);
    return true;
}

static void copy_shifted(int64_t *to, const int64_t *from, int64_t count, int64_t shift)
{
    for (int64_t i = 0; i < count; i++)
        to[i] = from[i] + shift;
}

static bool append(vfv_cell_store *all, const vfv_cell_store *more, int dim)
{
    if (more->count == 0)
        return true;
    if (!make_room(all, more))
        return false;
    memcpy(all->droplet + all->count, more->droplet, more->count * sizeof *more->droplet);
    memcpy(all->vertices + 3 * all->vertex_count, more->vertices,
           3 * more->vertex_count * sizeof *more->vertices);
    memcpy(all->beyond + (dim == 2 ? all->vertex_count : all->face_count), more->beyond,
           (dim == 2 ? more->vertex_count : more->face_count) * sizeof *more->beyond);
    copy_shifted(all->first_vertex + all->count, more->first_vertex, more->count,
                 all->vertex_count);
    copy_shifted(all->first_face + all->count, more->first_face, more->count, all->face_count);
    copy_shifted(all->first_corner + all->face_count, more->first_corner, more->face_count,
                 all->corner_count);
    copy_shifted(all->corners + all->corner_count, more->corners, more->corner_count,
                 all->vertex_count);
    all->count += more->count;
    all->vertex_count += more->vertex_count;
    all->face_count += more->face_count;
    all->corner_count += more->corner_count;
    return true;
}

/* Threads cut batches, and append them in order. */
static bool add_cells(vf_view *view, const double *volumes, int64_t first, int64_t end)
{
    const int64_t share = 1 + (end - first) / omp_get_max_threads();
    const int64_t size = vf_most(FEWEST_IN_BATCH, vf_least(share, MOST_IN_BATCH));
    bool sound = true;
#pragma omp parallel if (end - first > size) reduction(&& : sound)
    {
        vfv_polytope shape = {.dim = view->info.dim};
        vfv_cell_store batch = {0};
#pragma omp for ordered schedule(dynamic)
        for (int64_t start = first; start < end; start += size) {
            empty(&batch);
            for (int64_t i = start; sound && i < vf_least(start + size, end); i++)
                sound = !(volumes[i] > 0) || add_cell(view, i, &shape, &batch);
#pragma omp ordered
            sound = sound && append(&view->cells, &batch, shape.dim);
        }
        free(shape.corners);
        vfv_release_cells(&batch);
    }
    return sound;
}

vf_status vf_view_get_cells(vf_view *view, int64_t first, int64_t count, vf_view_cells *cells)
{
    TRY(vfv_need_frame(view));
    if (first < 0 || count < 0 || count > view->frame.count - first)
        return vf_fail(VF_ERROR_INPUT, "frame %" PRId64 " has only %" PRId64 " droplets",
                       view->frame.frame, view->frame.count);
    if (!view->has_neighbours)
        TRY(vfv_find_neighbours(view));
    view->has_neighbours = true;
    const void *volumes = NULL;
    TRY(vf_view_get_column(view, VF_TABLE_DROPLETS, "volume", VF_FLOAT64, &volumes));

    vfv_cell_store *all = &view->cells;
    empty(all);
    if (!make_room(all, &(vfv_cell_store){0}) || !add_cells(view, volumes, first, first + count))
        return vf_out_of_memory();
    all->first_vertex[all->count] = all->vertex_count;
    all->first_face[all->count] = all->face_count;
    all->first_corner[all->face_count] = all->corner_count;
    *cells = (vf_view_cells){all->count,      all->droplet,      all->first_vertex, all->vertices,
                             all->first_face, all->first_corner, all->corners,      all->beyond};
    return VF_OK;
}
