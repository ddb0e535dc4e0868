/* What a view holds. It reads through the cursor of the statistics, whose job owns its memory. */
#ifndef VF_VIEW_STATE_H
#define VF_VIEW_STATE_H

#include "stats/cursor.h"
#include "view/view.h"

/** A neighbour of a cell: an image of a droplet. */
typedef struct {
    int32_t droplet;
    int16_t shift[3];
} vfv_neighbour;

typedef struct {
    double *ends;
    int64_t *row;
    uint8_t *change;
} vfv_segment_store;

/** Cells as vf_view_cells has them, in arrays that threads can grow by themselves. */
typedef struct {
    int64_t count, vertex_count, face_count, corner_count;
    int64_t room[4]; /* for each of those */
    int32_t *droplet, *beyond;
    int64_t *first_vertex, *first_face, *first_corner, *corners;
    double *vertices;
} vfv_cell_store;

struct vf_view {
    vf_stats_job job;
    vfs_cursor cursor;
    vf_view_info info;
    bool weighted;        /* cells are Laguerre cells */
    bool links_are_faces; /* the links of the run are all the faces of its cells */
    vf_context *context;  /* finds the faces otherwise */

    bool loaded;
    vf_view_frame frame;
    double *centres, *radii, *event_places;
    vfv_segment_store segments[2]; /* links and changes */

    bool has_neighbours; /* of the loaded frame */
    int64_t *first_neighbour;
    vfv_neighbour *neighbours;
    double *packed_centres;
    vfv_cell_store cells;

    double *line_points; /* for VTKHDF */
    uint32_t *line_ends;
    int64_t *spread_values;
};

vf_status vfv_need_frame(const vf_view *view);

static inline bool vfv_crosses_seam(const vfs_pairs *pairs, int64_t row)
{
    bool crosses = false;
    for (int k = 0; k < 3; k++)
        crosses |= pairs->shift[k] && pairs->shift[k][row];
    return crosses;
}

int64_t vfv_count_crossings(const vfs_pairs *pairs);

/** Lists the droplets beyond the faces of each cell of the loaded frame. */
vf_status vfv_find_neighbours(vf_view *view);

void vfv_release_cells(vfv_cell_store *cells);

#endif
