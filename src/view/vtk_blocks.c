/* Turns the loaded frame into pieces of VTKHDF, with the columns of its tables as arrays. */
#include "view/vtk_blocks.h"

#include "view/state.h"

#include <string.h>

/* Few enough for their outlines to stay in the cache until they are written. */
enum { CELLS_AT_ONCE = 1 << 13, BOX_EDGES = 12 };

typedef struct {
    int count;
    vf_vtk_array arrays[VF_RUN_COLUMNS + 1];
} array_list;

const char *vf_block_name(vf_block block)
{
    static const char *const names[] = {"droplets", "links", "changes",  "events",
                                        "cells",    "box",   "polyhedra"};
    return names[block];
}

vf_vtk_shape vf_block_shape(vf_block block)
{
    if (block == VF_BLOCK_DROPLETS || block == VF_BLOCK_EVENTS)
        return VF_VTK_VERTICES;
    if (block == VF_BLOCK_POLYHEDRA)
        return VF_VTK_POLYHEDRA;
    return block == VF_BLOCK_CELLS ? VF_VTK_POLYGONS : VF_VTK_LINES;
}

/* All but `frame`, which is first. */
static vf_status list_columns(vf_view *view, vf_table_kind kind, bool of_cells, array_list *list)
{
    const vf_run_table *table = &view->job.run->tables[1 + kind];
    for (list->count = 0; list->count + 1 < table->column_count; list->count++) {
        const vf_run_column *column = &table->columns[list->count + 1];
        vf_vtk_array *array = &list->arrays[list->count];
        *array = (vf_vtk_array){.name = column->name, .type = column->type, .of_cells = of_cells};
        TRY(vf_view_get_column(view, kind, column->name, column->type, &array->values));
    }
    return VF_OK;
}

static vf_status put(vf_vtk_set *set, vf_vtk_piece piece, const array_list *list)
{
    piece.point_type = VF_FLOAT64;
    piece.array_count = list->count;
    piece.arrays = list->arrays;
    return vf_vtk_put_piece(set, &piece);
}

static vf_status put_droplets(vf_view *view, vf_vtk_set *set)
{
    const vf_view_frame *frame = &view->frame;
    array_list list;
    TRY(list_columns(view, VF_TABLE_DROPLETS, false, &list));
    /* No column's name has a space. */
    if (frame->radii)
        list.arrays[list.count++] =
            (vf_vtk_array){.name = "glyph radius", .type = VF_FLOAT64, .values = frame->radii};
    return put(set, (vf_vtk_piece){.point_count = frame->count, .points = frame->centres}, &list);
}

static vf_status put_events(vf_view *view, vf_vtk_set *set)
{
    vf_view_events events;
    array_list list;
    TRY(vf_view_get_events(view, &events));
    TRY(list_columns(view, VF_TABLE_EVENTS, false, &list));
    return put(set, (vf_vtk_piece){.point_count = events.count, .points = events.places}, &list);
}

static vf_status put_changes(vf_view *view, vf_vtk_set *set)
{
    vf_view_segments changes;
    array_list list;
    TRY(vf_view_get_segments(view, VF_TABLE_CHANGES, &changes));
    TRY(list_columns(view, VF_TABLE_CHANGES, true, &list));
    return put(set,
               (vf_vtk_piece){.point_count = 2 * changes.rows,
                              .points = changes.ends,
                              .cell_count = changes.rows,
                              .cell_size = 2},
               &list);
}

/* Links share the centres as their points. One that crosses a seam ends in a point of its own. */
static vf_status put_links(vf_view *view, vf_vtk_set *set)
{
    vfs_pairs links;
    array_list list;
    TRY(vfs_read_pairs(&view->cursor, VFS_LINKS, &links));
    TRY(list_columns(view, VF_TABLE_LINKS, true, &list));
    int64_t count = view->frame.count;
    TRY(VFS_ROOM(&view->job, view->line_ends, 2 * links.count));
    TRY(VFS_ROOM(&view->job, view->line_points, 3 * (count + vfv_count_crossings(&links))));
    memcpy(view->line_points, view->centres, 3 * count * sizeof(double));
    for (int64_t row = 0; row < links.count; row++) {
        view->line_ends[2 * row] = links.a[row];
        view->line_ends[2 * row + 1] = links.b[row];
        if (vfv_crosses_seam(&links, row)) {
            double *image = view->line_points + 3 * count;
            vfs_pair_offset(&links, row, image);
            vfs_add_scaled(image, 1, view->centres + 3 * (int64_t)links.b[row]);
            view->line_ends[2 * row + 1] = (uint32_t)count++;
        }
    }
    return put(set,
               (vf_vtk_piece){.point_count = count,
                              .points = view->line_points,
                              .cell_count = links.count,
                              .cell_size = 2,
                              .index_type = VF_UINT32,
                              .indices = view->line_ends},
               &list);
}

/* Gives each cell, or each face of it, the row of its droplet. */
static vf_status spread_rows(vf_view *view, const vf_view_cells *cells, bool to_faces,
                             array_list *list)
{
    const int64_t rows = to_faces ? cells->first_face[cells->count] : cells->count;
    TRY(VFS_ROOM(&view->job, view->spread_values, list->count * rows));
    for (int column = 0; column < list->count; column++) {
        vf_vtk_array *array = &list->arrays[column];
        const size_t size = vf_type_size(array->type);
        char *spread = (char *)(view->spread_values + column * rows);
        for (int64_t i = 0, row = 0; i < cells->count; i++)
            for (; row < (to_faces ? cells->first_face[i + 1] : i + 1); row++)
                memcpy(spread + row * size, (const char *)array->values + cells->droplet[i] * size,
                       size);
        array->values = spread;
    }
    return VF_OK;
}

static vf_status put_some_cells(vf_view *view, int64_t first, int64_t count, bool as_faces,
                                vf_vtk_set *set)
{
    vf_view_cells cells;
    array_list list;
    TRY(vf_view_get_cells(view, first, count, &cells));
    TRY(list_columns(view, VF_TABLE_DROPLETS, true, &list));
    vf_vtk_piece piece = {.point_count = cells.first_vertex[cells.count],
                          .points = cells.vertices,
                          .cell_count = cells.count,
                          .offsets = cells.first_vertex,
                          .first_face = cells.first_face,
                          .first_corner = cells.first_corner,
                          .corners = cells.corners};
    if (as_faces || cells.count < count) {
        TRY(spread_rows(view, &cells, as_faces, &list));
    } else {
        for (vf_vtk_array *array = list.arrays; array < list.arrays + list.count; array++)
            array->values = (const char *)array->values + first * vf_type_size(array->type);
    }
    if (as_faces) {
        piece.cell_count = cells.first_face[cells.count];
        piece.offsets = cells.first_corner;
        piece.index_type = VF_INT64;
        piece.indices = cells.corners;
        list.arrays[list.count++] = (vf_vtk_array){
            .name = "index beyond", .type = VF_INT32, .of_cells = true, .values = cells.beyond};
    }
    return put(set, piece, &list);
}

/* Even a frame with no droplets puts a piece, which names the arrays. */
static vf_status put_cells(vf_view *view, bool as_faces, vf_vtk_set *set)
{
    const int64_t count = view->frame.count;
    for (int64_t first = 0; first == 0 || first < count; first += CELLS_AT_ONCE)
        TRY(put_some_cells(view, first, vf_least(CELLS_AT_ONCE, count - first), as_faces, set));
    return VF_OK;
}

static vf_status put_box(const vf_view *view, vf_vtk_set *set)
{
    const int dim = view->info.dim;
    double corners[8][3];
    int32_t ends[BOX_EDGES][2], frames[BOX_EDGES];
    int edges = 0;
    vf_view_box_corners(view, corners);
    for (int corner = 0; corner < 1 << dim; corner++)
        for (int k = 0; k < dim; k++)
            if (!(corner >> k & 1)) {
                ends[edges][0] = corner;
                ends[edges][1] = corner | 1 << k;
                frames[edges++] = (int32_t)view->frame.frame;
            }
    const array_list list = {1, {{"frame", VF_INT32, .of_cells = true, .values = frames}}};
    return put(set,
               (vf_vtk_piece){.point_count = 1 << dim,
                              .points = corners,
                              .cell_count = edges,
                              .cell_size = 2,
                              .index_type = VF_INT32,
                              .indices = ends},
               &list);
}

vf_status vf_view_put_block(vf_view *view, vf_block block, vf_vtk_set *set)
{
    TRY(vfv_need_frame(view));
    switch (block) {
    case VF_BLOCK_DROPLETS:
        return put_droplets(view, set);
    case VF_BLOCK_LINKS:
        return put_links(view, set);
    case VF_BLOCK_CHANGES:
        return put_changes(view, set);
    case VF_BLOCK_EVENTS:
        return put_events(view, set);
    case VF_BLOCK_BOX:
        return put_box(view, set);
    default:
        return put_cells(view, block == VF_BLOCK_CELLS && view->info.dim == 3, set);
    }
}
