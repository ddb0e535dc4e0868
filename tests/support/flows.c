/* Packings of known droplets that move by more than their spacing. */
#include "flows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SPACING = 16 };

flow_scene flow_scene_make(int dim, flow_kind kind)
{
    const int side = dim == 2 ? 24 : 8;
    const int64_t length = (int64_t)side * SPACING;
    const bool periodic = kind != FLOW_TURN;
    flow_scene scene = {
        .kind = kind,
        .side = side,
        .grid = field_make((vf_tracker_config){.dim = dim,
                                               .size = {length, length, length},
                                               .periodic = {periodic, periodic, periodic},
                                               .face_connectivity = true,
                                               .measure_cells = true})};
    scene.start = scene.centres = (cloud){.dim = dim, .box = field_box(&scene.grid.config)};
    for (int node = 0; node < side * side * (dim == 3 ? side : 1); node++) {
        const int at[3] = {node % side, node / side % side, node / side / side};
        double centre[3];
        for (int k = 0; k < 3; k++)
            centre[k] = SPACING * (at[k] + 0.5 + random_real(-0.16, 0.16));
        if (periodic ||
            hypot(centre[0] - length / 2.0, centre[1] - length / 2.0) < length / 2.0 - 6) {
            cloud_add(&scene.start, centre);
            cloud_add(&scene.centres, centre);
        }
    }
    scene.radii = allocate(scene.start.count, sizeof *scene.radii);
    for (int64_t i = 0; i < scene.start.count; i++)
        scene.radii[i] = random_real(2.5, 4.5);
    return scene;
}

void flow_scene_free(flow_scene *scene)
{
    field_free(&scene->grid);
    cloud_free(&scene->start);
    cloud_free(&scene->centres);
    free(scene->radii);
}

static void move(const flow_scene *scene, int frame, const double *from, double *to)
{
    const int last = scene->start.dim - 1;
    const double length = (double)scene->grid.config.size[0], middle = length / 2,
                 turn = 0.1 * frame;
    for (int k = 0; k <= last; k++)
        to[k] = from[k];
    if (scene->kind == FLOW_TURN) {
        to[0] = middle + cos(turn) * (from[0] - middle) - sin(turn) * (from[1] - middle);
        to[1] = middle + sin(turn) * (from[0] - middle) + cos(turn) * (from[1] - middle);
    } else if (scene->kind == FLOW_WAVE) {
        to[0] += frame * (0.7 * SPACING + 0.02 * length * sin(2 * M_PI * from[last] / length));
    } else {
        to[0] += frame * 0.6 * SPACING;
        to[last] -= frame * 1.1 * SPACING;
    }
}

void flow_scene_draw(flow_scene *scene, int frame)
{
    const int dim = scene->start.dim, deep = dim == 3 ? 5 : 0;
    field_clear(&scene->grid);
    for (int64_t i = 0; i < scene->start.count; i++) {
        double centre[3] = {0, 0, 0};
        move(scene, frame, cloud_point(&scene->start, i), centre);
        memcpy(cloud_point(&scene->centres, i), centre, (size_t)dim * sizeof *centre);
        for (int64_t z = lround(centre[2]) - deep; z <= lround(centre[2]) + deep; z++)
            for (int64_t y = lround(centre[1]) - 5; y <= lround(centre[1]) + 5; y++)
                for (int64_t x = lround(centre[0]) - 5; x <= lround(centre[0]) + 5; x++) {
                    const int64_t site = site_number(&scene->grid.config, (int64_t[]){x, y, z});
                    if (site >= 0 &&
                        pow(x - centre[0], 2) + pow(y - centre[1], 2) + pow(z - centre[2], 2) <
                            pow(scene->radii[i], 2))
                        scene->grid.values[site] = 1;
                }
    }
}

int64_t flow_scene_find(const flow_scene *scene, const double place[3])
{
    const double length = (double)scene->grid.config.size[0];
    for (int64_t i = 0; i < scene->centres.count; i++) {
        bool near = true;
        for (int k = 0; near && k < scene->centres.dim; k++)
            near = fabs(remainder(cloud_point(&scene->centres, i)[k] - place[k], length)) < 1;
        if (near)
            return i;
    }
    require(false, "no planted droplet is at (%g, %g, %g)", place[0], place[1], place[2]);
    return -1;
}
