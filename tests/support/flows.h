/* Packings of known droplets that move by more than their spacing. */
#ifndef TEST_FLOWS_H
#define TEST_FLOWS_H

#include "fields.h"

typedef enum { FLOW_DRIFT, FLOW_WAVE, FLOW_TURN, FLOWS } flow_kind;

typedef struct {
    flow_kind kind;
    int side; /* droplets along an axis */
    field grid;
    cloud start, centres; /* in frame 0, and in the one last drawn; a droplet keeps its row */
    double *radii;
} flow_scene;

flow_scene flow_scene_make(int dim, flow_kind kind);
void flow_scene_free(flow_scene *scene);
/* Sets `centres` and `grid`. Frames 0 to 2 keep the droplets apart. */
void flow_scene_draw(flow_scene *scene, int frame);
/* The row of the centre that lies at a place. */
int64_t flow_scene_find(const flow_scene *scene, const double place[3]);

#endif
