/* Draws a synthetic foam: each droplet is a ball, as large as its neighbours allow. */
#include "synth_foam.h"

#include "launch.h"
#include "voroflip_synth.h"

#define WEIGHT_SPREAD 0.13

/* The ball of a node in any image of the box; `image` is that image's offset, in sites. */
VF_INLINE const vf_foam_ball *ball_at(const vf_foam_args *args, const int64_t node[3],
                                      double image[3])
{
    const vf_lattice *lattice = &args->lattice;
    int64_t cell[3];
    for (int a = 0; a < 3; a++) {
        const int64_t period = 2 * lattice->cells[a], inside = vf_lattice_wrap(node[a], period);
        const int64_t turns = inside == node[a] ? 0 : (node[a] - inside) / period;
        image[a] = (double)(turns * lattice->size[a]);
        cell[a] = a == lattice->dim - 1 ? (node[a] - 2 * args->first_layer) / 2 : inside / 2;
    }
    return &args->balls[2 * vf_lattice_number(cell, lattice->cells) + (node[0] & 1)];
}

VF_INLINE void foam_place(const vf_foam_args *args, int64_t index)
{
    int64_t node[3];
    vf_node_of_ball(&args->lattice, args->first_layer, index, node);
    for (int a = 0; a < 3; a++)
        node[a] = vf_lattice_wrap(node[a], 2 * args->lattice.cells[a]);
    vf_foam_ball *ball = &args->balls[index];
    vf_planted_centre(&args->lattice, node, args->frame, ball->centre);
    const uint64_t key = vf_node_key(&args->lattice, node, VF_KEY_WEIGHT);
    ball->weight = 1 + WEIGHT_SPREAD * vf_random_signed(key, 0);
}
VF_KERNEL(foam_place, vf_foam_args, VF_HEAVY)

/* The largest radius that leaves no site of this ball next to one of another, even diagonally. */
VF_INLINE double room_at(const vf_foam_args *args, const int64_t node[3])
{
    double own_image[3], image[3], room = INFINITY;
    const vf_foam_ball *own = ball_at(args, node, own_image);
    const int depth = args->lattice.dim == 3 ? 2 : 0, width = depth ? 2 : 3;
    for (int dy = -2; dy <= 2; dy++) {
        const int odd = dy & 1, reach_z = depth ? depth - odd : 0;
        const int reach_x = width - ((width + odd) & 1);
        for (int dz = -reach_z; dz <= reach_z; dz += 2)
            for (int dx = -reach_x; dx <= reach_x; dx += 2) {
                if (dx == 0 && dy == 0 && dz == 0)
                    continue;
                const int64_t beside[3] = {node[0] + dx, node[1] + dy, node[2] + dz};
                const vf_foam_ball *other = ball_at(args, beside, image);
                double way[3];
                for (int a = 0; a < 3; a++)
                    way[a] = other->centre[a] - own->centre[a] + (image[a] - own_image[a]);
                const double distance = vf_length3(way);
                const double longest_step = (fabs(way[0]) + fabs(way[1]) + fabs(way[2])) / distance;
                const double share =
                    (distance - 1.001 * longest_step) * own->weight / (own->weight + other->weight);
                room = VF_MIN(room, share);
            }
    }
    return room;
}

/* The sites of one row that lie in a ball. */
typedef struct {
    double first, last;
    double aside_squared; /* from the centre to the row */
} chord;

VF_INLINE chord chord_of(const vf_foam_ball *ball, double y, double z)
{
    const double dy = y - ball->centre[1], dz = z - ball->centre[2];
    chord cut = {1, 0, dy * dy + dz * dz};
    if (cut.aside_squared < ball->radius_squared) {
        const double half = sqrt(ball->radius_squared - cut.aside_squared);
        cut.first = ceil(ball->centre[0] - half);
        cut.last = floor(ball->centre[0] + half);
    }
    return cut;
}

/* The mean of a small ball's sites can be half a site from its centre, which the margins of a
 * fine foam would not bear. If so, drops the outermost site and returns true. */
VF_INLINE bool trim(vf_foam_ball *ball, int dim)
{
    const double *centre = ball->centre, radius = sqrt(ball->radius_squared);
    const double depth = dim == 3 ? radius : 0;
    double sites = 0, outermost = 0, moment[3] = {0, 0, 0};
    for (int64_t z = (int64_t)ceil(centre[2] - depth); (double)z <= centre[2] + depth; z++)
        for (int64_t y = (int64_t)ceil(centre[1] - radius); (double)y <= centre[1] + radius; y++) {
            const chord cut = chord_of(ball, (double)y, (double)z);
            const double length = cut.last - cut.first + 1;
            if (length < 1)
                continue;
            sites += length;
            moment[0] += length * ((cut.first + cut.last) / 2 - centre[0]);
            moment[1] += length * ((double)y - centre[1]);
            moment[2] += length * ((double)z - centre[2]);
            const double end = VF_MAX(centre[0] - cut.first, cut.last - centre[0]);
            outermost = VF_MAX(outermost, end * end + cut.aside_squared);
        }
    if (sites < 2 || vf_length3(moment) <= VF_FOAM_BLUR * sites)
        return false;
    ball->radius_squared = outermost - 1e-6;
    return true;
}

VF_INLINE void foam_inflate(const vf_foam_args *args, int64_t index)
{
    int64_t node[3];
    index += args->balls_in_layer;
    vf_node_of_ball(&args->lattice, args->first_layer, index, node);
    vf_foam_ball ball = args->balls[index];
    const double radius = room_at(args, node);
    ball.radius_squared = radius * radius;
    while (trim(&ball, args->lattice.dim))
        ;
    args->balls[index].radius_squared = ball.radius_squared;
}
VF_KERNEL(foam_inflate, vf_foam_args, VF_HEAVY)

VF_INLINE void foam_clear(const vf_foam_args *args, int64_t index)
{
    args->values[index] = -1;
}
VF_KERNEL(foam_clear, vf_foam_args, VF_LIGHT)

VF_INLINE void draw_chord(const vf_foam_ball *ball, chord cut, float *row, int64_t width)
{
    if (cut.last < cut.first)
        return;
    const double slope = 0.5 / ball->radius_squared;
    int64_t x = vf_lattice_wrap((int64_t)cut.first, width);
    for (int64_t site = (int64_t)cut.first; site <= (int64_t)cut.last; site++) {
        const double dx = (double)site - ball->centre[0];
        row[x] = (float)(1 - slope * (dx * dx + cut.aside_squared));
        x = x + 1 < width ? x + 1 : 0;
    }
}

/* A ball stays within a cell's length of its node, so a row meets only the nodes next to it. */
VF_INLINE void foam_draw(const vf_foam_args *args, int64_t index)
{
    const vf_lattice *lattice = &args->lattice;
    const int64_t row = index / (2 * lattice->cells[0]), column = index % (2 * lattice->cells[0]);
    const int64_t z = (args->first_row + row) / lattice->size[1];
    const int64_t y = args->first_row + row - z * lattice->size[1];
    const double site[3] = {0, (double)y, (double)z};
    int64_t below[3] = {column, 0, 0};
    for (int a = 1; a < 3; a++)
        if (a < lattice->dim)
            below[a] = vf_node_below(args, a, site[a], (int)(column % 2));
    for (int k = 0; k < (lattice->dim == 3 ? 4 : 2); k++) {
        const int64_t node[3] = {column, below[1] + 2 * (k % 2), below[2] + 2 * (k / 2)};
        double image[3];
        const vf_foam_ball *ball = ball_at(args, node, image);
        draw_chord(ball, chord_of(ball, site[1] - image[1], site[2] - image[2]),
                   args->values + row * lattice->size[0], lattice->size[0]);
    }
}
VF_KERNEL(foam_draw, vf_foam_args, VF_HEAVY)

VF_INLINE void lanes_draw(const vf_lanes_args *args, int64_t id)
{
    const int64_t *size = args->lanes.size;
    vf_foam_ball ball;
    const double radius = vf_lane_droplet(&args->lanes, id, args->frame, ball.centre);
    const double depth = args->lanes.dim == 3 ? radius : 0;
    const double x = ball.centre[0], shear = vf_lanes_shear(&args->lanes, args->frame);
    ball.radius_squared = radius * radius;
    for (int64_t z = (int64_t)ceil(ball.centre[2] - depth); (double)z <= ball.centre[2] + depth;
         z++)
        for (int64_t y = (int64_t)ceil(ball.centre[1] - radius);
             (double)y <= ball.centre[1] + radius; y++) {
            const int64_t row = vf_lattice_wrap(z, size[2]) * size[1] +
                                vf_lattice_wrap(y, size[1]) - args->first_row;
            if (row < 0 || row >= args->rows)
                continue;
            ball.centre[0] = y < 0 ? x + shear : y >= size[1] ? x - shear : x;
            draw_chord(&ball, chord_of(&ball, (double)y, (double)z), args->values + row * size[0],
                       size[0]);
        }
}
VF_KERNEL(lanes_draw, vf_lanes_args, VF_HEAVY)
