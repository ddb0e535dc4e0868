/* Where the droplets of a synthetic foam are planted, and when they swap neighbours.
 *
 * They sit near the corners and centres of a grid of cells: a hexagonal lattice in 2D and a
 * body-centred cubic one in 3D. A node is such a place, in half cells. Cells form blocks, and in
 * each block four droplets are squeezed now and then. They make a parallelogram whose shorter
 * diagonal is a link, so the link swaps when the other diagonal becomes the shorter. */
#ifndef VF_SYNTH_LATTICE_H
#define VF_SYNTH_LATTICE_H

#include "synth_random.h"

enum { VF_MOST_SQUEEZES = 6, VF_SQUEEZE_PERIOD = 8, VF_WOBBLE_PERIOD = 8 };

/* What each of a foam's keys decides. */
enum { VF_KEY_DRIFT, VF_KEY_WOBBLE, VF_KEY_WEIGHT, VF_KEY_SQUEEZE, VF_KEY_LANE };

/* Corners 0 and 1 are linked at rest, and 2 and 3 when squeezed. */
typedef struct {
    int corner[4][3];       /* nodes, from the block's origin */
    double direction[4][3]; /* in which each corner moves */
    double tie;             /* the move at which both diagonals are equally long */
} vf_squeeze;

/* In 2D the third axis has one site, cell and block, and no length. */
typedef struct {
    int dim;
    int64_t size[3], cells[3], blocks[3];
    int block_nodes[3];
    double half_cell[3];
    double start[3], velocity[3];
    double wobble; /* the farthest that a droplet strays from its node, squeezes aside */
    double margin; /* by which a squeeze stays clear of its tie */
    vf_squeeze squeezes[VF_MOST_SQUEEZES];
    int squeeze_count;
    uint64_t key;
} vf_lattice;

/* A block stops just short of the tie before and after it is swapped, which keeps moves short. */
typedef enum { VF_AT_REST, VF_POISED, VF_SWAPPED } vf_block_phase;

typedef struct {
    vf_block_phase phase;
    const vf_squeeze *squeeze;
} vf_block_state;

VF_INLINE int64_t vf_lattice_wrap(int64_t value, int64_t period)
{
    if (value >= 0 && value < period)
        return value;
    const int64_t rest = value % period;
    return rest < 0 ? rest + period : rest;
}

VF_INLINE int64_t vf_lattice_number(const int64_t at[3], const int64_t extent[3])
{
    return (at[2] * extent[1] + at[1]) * extent[0] + at[0];
}

/* Balls are numbered cell by cell, from a layer of cells along the slowest axis. */
VF_INLINE void vf_node_of_ball(const vf_lattice *lattice, int64_t first_layer, int64_t ball,
                               int64_t node[3])
{
    const int slowest = lattice->dim - 1;
    int64_t cell = ball / 2;
    node[0] = node[1] = node[2] = 0;
    for (int a = 0; a < slowest; a++) {
        node[a] = 2 * (cell % lattice->cells[a]) + ball % 2;
        cell /= lattice->cells[a];
    }
    node[slowest] = 2 * (cell + first_layer) + ball % 2;
}

/* A coordinate brought into the box. */
VF_INLINE double vf_fold(double coordinate, int64_t size)
{
    return coordinate - (double)size * floor(coordinate / (double)size);
}

VF_INLINE double vf_lattice_fold(const vf_lattice *lattice, int axis, double coordinate)
{
    return vf_fold(coordinate, lattice->size[axis]);
}

/* Where node 0 has drifted to. */
VF_INLINE double vf_lattice_drift(const vf_lattice *lattice, int axis, int64_t frame)
{
    return vf_lattice_fold(lattice, axis,
                           lattice->start[axis] + lattice->velocity[axis] * (double)frame);
}

VF_INLINE vf_block_state vf_block_at(const vf_lattice *lattice, const int64_t block[3],
                                     int64_t frame)
{
    const uint64_t key = vf_subkey(vf_subkey(lattice->key, VF_KEY_SQUEEZE),
                                   vf_lattice_number(block, lattice->blocks));
    const int64_t clock = frame + vf_random_below(key, -2, VF_SQUEEZE_PERIOD);
    const uint64_t cycle = vf_subkey(key, clock / VF_SQUEEZE_PERIOD);
    const int step = (int)(clock % VF_SQUEEZE_PERIOD);
    const int first = 1 + vf_random_below(cycle, 0, 3);
    const int last = first + 2 + vf_random_below(cycle, 1, 3);
    vf_block_state state = {VF_AT_REST,
                            &lattice->squeezes[vf_random_below(cycle, 2, lattice->squeeze_count)]};
    if (step >= first && step <= last)
        state.phase = step == first || step == last ? VF_POISED : VF_SWAPPED;
    return state;
}

/* A block begins one node before its origin. Returns false among the cells that are left over. */
VF_INLINE bool vf_block_of(const vf_lattice *lattice, const int64_t node[3], int64_t block[3],
                           int local[3])
{
    bool inside = true;
    for (int a = 0; a < 3; a++) {
        const int64_t shifted = vf_lattice_wrap(node[a] + 1, 2 * lattice->cells[a]);
        block[a] = shifted / lattice->block_nodes[a];
        local[a] = (int)(shifted - block[a] * lattice->block_nodes[a]) - 1;
        inside = inside && block[a] < lattice->blocks[a];
    }
    return inside;
}

VF_INLINE void vf_add_squeeze(const vf_lattice *lattice, const int64_t node[3], int64_t frame,
                              double centre[3])
{
    int64_t block[3];
    int local[3];
    if (!vf_block_of(lattice, node, block, local))
        return;
    const vf_block_state state = vf_block_at(lattice, block, frame);
    if (state.phase == VF_AT_REST)
        return;
    const double move =
        state.squeeze->tie + (state.phase == VF_SWAPPED ? lattice->margin : -lattice->margin);
    for (int c = 0; c < 4; c++) {
        const int *corner = state.squeeze->corner[c];
        if (corner[0] == local[0] && corner[1] == local[1] && corner[2] == local[2])
            for (int a = 0; a < 3; a++)
                centre[a] += move * state.squeeze->direction[c][a];
    }
}

/* A droplet walks in straight lines between random points within `wobble` of its node. */
VF_INLINE void vf_add_wobble(const vf_lattice *lattice, uint64_t key, int64_t frame,
                             double centre[3])
{
    const int64_t clock = frame + vf_random_below(key, -2, VF_WOBBLE_PERIOD);
    const double along = (double)(clock % VF_WOBBLE_PERIOD) / VF_WOBBLE_PERIOD;
    for (int end = 0; end < 2; end++) {
        const uint64_t stop = vf_subkey(key, clock / VF_WOBBLE_PERIOD + end);
        double offset[3];
        for (int a = 0; a < 3; a++)
            offset[a] = a < lattice->dim ? 2 * vf_random_signed(stop, a) : 0;
        const double length = vf_length3(offset);
        const double scale = lattice->wobble * (end ? along : 1 - along) / VF_MAX(length, 1.0);
        for (int a = 0; a < 3; a++)
            centre[a] += scale * offset[a];
    }
}

/* The key that decides `what` for the droplet at a node of the box. */
VF_INLINE uint64_t vf_node_key(const vf_lattice *lattice, const int64_t node[3], int what)
{
    const int64_t cell[3] = {node[0] / 2, node[1] / 2, node[2] / 2};
    return vf_subkey(vf_subkey(lattice->key, what),
                     2 * vf_lattice_number(cell, lattice->cells) + node[0] % 2);
}

/* The centre of the droplet at a node of the box. It is not folded. */
VF_INLINE void vf_planted_centre(const vf_lattice *lattice, const int64_t node[3], int64_t frame,
                                 double centre[3])
{
    for (int a = 0; a < 3; a++)
        centre[a] = (double)node[a] * lattice->half_cell[a] + vf_lattice_drift(lattice, a, frame);
    vf_add_wobble(lattice, vf_node_key(lattice, node, VF_KEY_WOBBLE), frame, centre);
    vf_add_squeeze(lattice, node, frame, centre);
}

#endif
