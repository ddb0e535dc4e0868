/* What is to be drawn of one frame of a run: centres, links, changes, events and cells.
 *
 * Lengths are in the input's units: origin + position * spacing. Every place has three coordinates,
 * and z is 0 in 2D. The view owns all arrays. Each lasts until the call that gave it is made again
 * for the same table, or until another frame is loaded. */
#ifndef VF_VIEW_H
#define VF_VIEW_H

#include "io/run_reader.h"

typedef struct vf_view vf_view;

typedef struct {
    int dim;
    bool points; /* the input was points, not a field */
    double spacing[3], origin[3];
    int64_t first_frame, end_frame; /* those of the run; the end is excluded */
    const char *length_unit, *time_unit;
} vf_view_info;

typedef struct {
    int64_t frame;
    double time;
    vf_axis axis[3];
    double low[3], high[3]; /* the box before any tilt; in open space, the centres and a margin */
    double period[3][3];    /* the cell vector of each periodic axis; zeros for the others */
    int64_t count;          /* of droplets, which are in the order of their index */
    const double *centres;
    const double *radii; /* of the disc or ball of equal size, or given; NULL if points have none */
} vf_view_frame;

/** The first `rows` are those of the table, each from the centre of a to the linked image of b.
 *  The others repeat the rows that cross a seam, from the centre of b to that image of a. */
typedef struct {
    int64_t rows, count;
    const double *ends;    /* two places for each */
    const int64_t *row;    /* within the frame */
    const uint8_t *change; /* a vf_change_kind for each; NULL for links */
} vf_view_segments;

typedef struct {
    int64_t count;
    const double *places;
    const uint8_t *kinds; /* each a vf_event_kind */
} vf_view_events;

/** Voronoi cells, or Laguerre cells if the run used those. They are the cells of the `volume`
 *  column, whatever the neighbour rule and the mask. A cell ends at walls and at the margin of open
 *  space, and stays whole round its centre across a seam. A droplet without a cell is left out.
 *
 *  In 2D the vertices of a cell are its polygon, counter-clockwise, and there are no faces. In 3D
 *  the corners of a face run counter-clockwise as seen from outside. Each `first_` array has one
 *  more entry at its end. */
typedef struct {
    int64_t count;
    const int32_t *droplet;
    const int64_t *first_vertex; /* of each cell */
    const double *vertices;
    const int64_t *first_face;   /* of each cell */
    const int64_t *first_corner; /* of each face */
    const int64_t *corners;      /* numbers of vertices */
    /* The droplet beyond each face, or in 2D beyond the edge from each vertex to the next; -1 at
     * a wall or the margin. */
    const int32_t *beyond;
} vf_view_cells;

/** Borrows the run. Close the view even after a failure. */
vf_status vf_view_open(const vf_run *run, vf_view **view);
void vf_view_close(vf_view *view);
vf_view_info vf_view_describe(const vf_view *view);

/** Frames may come in any order, though one after another is fastest. */
vf_status vf_view_load(vf_view *view, int64_t frame, vf_view_frame *loaded);

/** The box that holds the loaded frame's centres: upright for a field, and tilted with its periods
 *  for points. Bit k of a corner's number is set at the high end of axis k. */
void vf_view_box_corners(const vf_view *view, double corners[8][3]);

/** Turns the way to a place into that to its nearest image, by the loaded frame's periods. */
void vf_view_shorten(const vf_view *view, double way[3]);

/** `table` is VF_TABLE_LINKS or VF_TABLE_CHANGES. A lost link joins the loaded frame's centres. */
vf_status vf_view_get_segments(vf_view *view, vf_table_kind table, vf_view_segments *segments);

vf_status vf_view_get_events(vf_view *view, vf_view_events *events);

/** The cells of `count` droplets from index `first` on. */
vf_status vf_view_get_cells(vf_view *view, int64_t first, int64_t count, vf_view_cells *cells);

/** The frame's rows of a column of droplets, links, changes or events, in the units of the table.
 *  `type` is the column's own, or VF_FLOAT64. */
vf_status vf_view_get_column(vf_view *view, vf_table_kind table, const char *name, vf_type type,
                             const void **values);

#endif
