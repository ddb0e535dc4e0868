/* Where the droplets of a fast foam are planted.
 *
 * Space is cut into lanes, which are straight along x or rings about the middle of the box, and
 * each lane into cells. A droplet wanders within its cell. So lanes can slide past each other at
 * any speed, and no two droplets touch. */
#ifndef VF_SYNTH_LANES_H
#define VF_SYNTH_LANES_H

#include "synth_lattice.h"
#include "voroflip_synth.h"

/* Half of the least gap, which keeps sites apart diagonally, even across a sheared seam. */
#define VF_LANE_CLEARANCE 1.05
#define VF_TURN 6.283185307179586

enum { VF_WANDER_PERIOD = 8 };

typedef struct {
    vf_flow flow;
    int dim;
    int64_t size[3], cells[3];
    int64_t rings;    /* round the middle droplet, if the lanes are rings */
    int64_t in_layer; /* droplets in a layer along z */
    double spacing, pitch[3];
    double start[3], velocity[3]; /* of all lanes */
    double speed;                 /* of the fastest lane, in sites a frame */
    uint64_t key;
} vf_lanes;

/* The cosine and sine of a number of turns, with the same bits on every device. */
VF_INLINE void vf_direction_of(double turns, double direction[2])
{
    const double angle = VF_TURN * (turns - floor(turns + 0.5));
    double cosine = 1, sine = 1;
    for (int n = 26; n > 0; n -= 2) {
        cosine = 1 - cosine * angle * angle / (n * (n - 1));
        sine = 1 - sine * angle * angle / (n * (n + 1));
    }
    direction[0] = cosine;
    direction[1] = sine * angle;
}

VF_INLINE double vf_lanes_fold(const vf_lanes *lanes, int axis, double coordinate)
{
    return vf_fold(coordinate, lanes->size[axis]);
}

/* By how much the image above the box is ahead along x: at most half a period either way. */
VF_INLINE double vf_lanes_shear(const vf_lanes *lanes, int64_t frame)
{
    const double half = (double)lanes->size[0] / 2;
    return lanes->flow == VF_FLOW_SHEAR
               ? vf_lanes_fold(lanes, 0, 2 * lanes->speed * (double)frame + half) - half
               : 0;
}

/* Each component is from -1 to 1, and goes straight from one random value to the next. */
VF_INLINE void vf_wander(uint64_t key, int64_t frame, double place[3])
{
    const int64_t clock = frame + vf_random_below(key, -2, VF_WANDER_PERIOD);
    const double along = (double)(clock % VF_WANDER_PERIOD) / VF_WANDER_PERIOD;
    const uint64_t from = vf_subkey(key, clock / VF_WANDER_PERIOD);
    const uint64_t to = vf_subkey(key, clock / VF_WANDER_PERIOD + 1);
    for (int a = 0; a < 3; a++)
        place[a] =
            0.6 * vf_random_signed(key, -3 - a) +
            0.4 * ((1 - along) * vf_random_signed(from, a) + along * vf_random_signed(to, a));
}

/* How far a lane, which began at the height `first_y`, has slid past the common drift. */
VF_INLINE double vf_lane_slide(const vf_lanes *lanes, double first_y, double time)
{
    const double height = (double)lanes->size[1];
    double direction[2];
    if (lanes->flow == VF_FLOW_SHEAR)
        return lanes->speed * time * ((2 * first_y + lanes->velocity[1] * time) / height - 1);
    if (lanes->flow != VF_FLOW_WAVE)
        return 0;
    vf_direction_of(first_y / height, direction);
    return lanes->speed * time * direction[1];
}

/* `reach` is the radius with its clearance, and `layer` the key of the lanes at this z. */
VF_INLINE void vf_place_in_row(const vf_lanes *lanes, int64_t index, uint64_t layer, int64_t frame,
                               double reach, const double wander[3], double centre[3])
{
    const int64_t lane = index / lanes->cells[0], cell = index % lanes->cells[0];
    const double time = (double)frame, height = (double)lanes->size[1];
    const double first_y = lanes->start[1] + (double)lane * lanes->pitch[1];
    const double lane_y = first_y + lanes->velocity[1] * time, laps = floor(lane_y / height);
    const double lane_x = lanes->velocity[0] * time + vf_lane_slide(lanes, first_y, time) -
                          laps * vf_lanes_shear(lanes, frame);
    centre[0] = vf_lanes_fold(lanes, 0, lane_x) +
                ((double)cell + vf_random_unit(layer, lane)) * lanes->pitch[0];
    centre[1] = lane_y - laps * height;
    for (int a = 0; a < 2; a++)
        centre[a] += wander[a] * (lanes->pitch[a] / 2 - reach);
}

/* Ring k has 6 k cells, and lies k spacings from the middle. */
VF_INLINE void vf_place_in_ring(const vf_lanes *lanes, int64_t index, uint64_t layer, int64_t frame,
                                double reach, const double wander[3], double centre[3])
{
    centre[0] = (double)(lanes->size[0] - 1) / 2;
    centre[1] = (double)(lanes->size[1] - 1) / 2;
    if (index == 0)
        return;
    const double ring = floor((3 + sqrt(12 * (double)index - 3)) / 6);
    const double cell = (double)index - 1 - 3 * ring * (ring - 1);
    const double out = ring / (double)lanes->rings, calm = 1 - out * out;
    const double vortex_peak = 0.2862167011; /* of out * calm^2 */
    const double rim_turns = lanes->speed / (VF_TURN * (double)lanes->rings * lanes->spacing);
    const double turns =
        (double)frame * rim_turns * (lanes->flow == VF_FLOW_VORTEX ? calm * calm / vortex_peak : 1);
    double direction[2];
    vf_direction_of(turns - floor(turns) + cell / (6 * ring) + vf_random_unit(layer, (int64_t)ring),
                    direction);
    const double distance = ring * lanes->spacing + wander[1] * (lanes->spacing / 2 - reach);
    const double aside = wander[0] * (distance / (2 * ring) - reach);
    const double outward = sqrt(distance * distance - aside * aside);
    centre[0] += outward * direction[0] - aside * direction[1];
    centre[1] += outward * direction[1] + aside * direction[0];
}

/* Returns the droplet's radius, which never changes. Its centre is in the box. */
VF_INLINE double vf_lane_droplet(const vf_lanes *lanes, int64_t id, int64_t frame, double centre[3])
{
    const uint64_t key = vf_subkey(vf_subkey(lanes->key, VF_KEY_WOBBLE), id);
    const double share = 0.8 + 0.2 * vf_random_signed(vf_subkey(lanes->key, VF_KEY_WEIGHT), id);
    const double radius = share * (lanes->spacing / 2 - VF_LANE_CLEARANCE);
    const double reach = radius + VF_LANE_CLEARANCE;
    const int64_t z_cell = id / lanes->in_layer, index = id % lanes->in_layer;
    const uint64_t layer = vf_subkey(vf_subkey(lanes->key, VF_KEY_LANE), z_cell);
    double wander[3];
    vf_wander(key, frame, wander);
    if (lanes->rings > 0)
        vf_place_in_ring(lanes, index, layer, frame, reach, wander, centre);
    else
        vf_place_in_row(lanes, index, layer, frame, reach, wander, centre);
    centre[2] = vf_lanes_fold(lanes, 2, lanes->start[2] + lanes->velocity[2] * (double)frame) +
                (double)z_cell * lanes->pitch[2] + wander[2] * (lanes->pitch[2] / 2 - reach);
    centre[2] = lanes->dim == 3 ? centre[2] : 0;
    centre[0] -= floor(centre[1] / (double)lanes->size[1]) * vf_lanes_shear(lanes, frame);
    for (int a = 0; a < 3; a++)
        centre[a] = vf_lanes_fold(lanes, a, centre[a]);
    return radius;
}

#endif
