/* Finds the centre that is nearest to a site, exactly, by walking along the Voronoi links. */
#ifndef VF_COLOURS_H
#define VF_COLOURS_H

/* The numbers of a 3D cell have the digits that a squared length needs here. */
#define VF_DIM 3
#define VF_EXACT 0
#include "../stars/number.h"
#include "digital.h"

/* A site of the unrolled lattice, or the middle of a block. It lies in image `image` along y. */
typedef struct {
    double x, y;
    int image;
} spot;

/* An image of a centre. */
typedef struct {
    uint32_t index, shift;
    uint32_t begin, end; /* of its row of links */
    double x, y;         /* rounded */
} colour;

VF_INLINE bool is_here(const vf_directory *directory, uint32_t index)
{
    const uint32_t ghost = vf_position(directory, index) - directory->own;
    return vf_is_own(directory, index) ||
           (ghost < directory->ghost_count && directory->ghosts[ghost] == index);
}

VF_INLINE colour colour_named(const vf_digital_args *a, uint32_t index, uint32_t shift)
{
    const size_t position = vf_position(&a->directory, index);
    const colour c = {index,
                      shift,
                      a->offsets[position],
                      a->offsets[position + 1],
                      a->centres[2 * position] + vf_shift_length(&a->space, shift, 0),
                      a->centres[2 * position + 1] + vf_shift_length(&a->space, shift, 1)};
    return c;
}

VF_INLINE uint64_t name_of(const colour *c)
{
    return vf_link(c->index, c->shift);
}

VF_INLINE vf_way way_to_spot(const vf_digital_args *a, const colour *from, spot to)
{
    const vf_way way = {to.x - from->x + to.image * a->rest_of_tilt,
                        (to.y - from->y) * a->space.spacing[1]};
    return way;
}

/* The way from a spot to a centre, along one axis. */
VF_OUTLINE void exact_way(const vf_digital_args *a, uint64_t name, spot from, int axis, number *way)
{
    const int along_x = vf_shift_along((uint32_t)name, 0);
    const int along_y = vf_shift_along((uint32_t)name, 1);
    const size_t position = vf_position(&a->directory, vf_link_droplet(name));
    number first, second, sum, lean;
    set_number(&first, a->centres[2 * position + (size_t)axis]);
    set_number(&second,
               axis == 0 ? (double)(along_x * a->tiling.size[0] + along_y * a->tiling.xy) - from.x
                         : (double)(along_y * a->tiling.size[1]) - from.y);
    add_numbers(&sum, &first, 1, &second);
    set_number(&first, axis == 0 ? a->rest_of_tilt : a->space.spacing[1]);
    if (axis == 1) {
        multiply_numbers(way, &sum, &first);
        return;
    }
    set_number(&second, along_y - from.image);
    multiply_numbers(&lean, &first, &second);
    add_numbers(way, &sum, 1, &lean);
}

/* A tie goes to the lower x, and then the lower y, as if the spot lay a little that way. Unlike an
 * order of indices, that lets a cell's own faces settle every tie at its corners. */
VF_OUTLINE bool is_exactly_nearer(const vf_digital_args *a, uint64_t rival, uint64_t holder,
                                  spot at)
{
    if (!is_here(&a->directory, vf_link_droplet(rival))) {
        vf_atomic_store(a->lacking, 1);
        return false;
    }
    number to_rival, to_holder, difference, sum, terms[2];
    int order = 0;
    VF_ROLLED
    for (int k = 0; k < 2; k++) {
        exact_way(a, rival, at, k, &to_rival);
        exact_way(a, holder, at, k, &to_holder);
        add_numbers(&difference, &to_rival, -1, &to_holder);
        add_numbers(&sum, &to_rival, 1, &to_holder);
        order = order ? order : difference.sign;
        multiply_numbers(&terms[k], &difference, &sum);
    }
    add_numbers(&sum, &terms[0], 1, &terms[1]);
    return (sum.sign ? sum.sign : order) < 0;
}

/* How much farther, in squares, a spot is from a rival than from the centre that both ways leave.
 */
VF_INLINE double lead_over(vf_way rival, vf_way to_spot)
{
    return fma(rival.x, fma(-2.0, to_spot.x, rival.x), rival.y * fma(-2.0, to_spot.y, rival.y));
}

VF_INLINE double error_of_lead(const vf_digital_args *a, vf_way rival, vf_way to_spot)
{
    return fma(a->error.x, fabs(rival.x) + fabs(to_spot.x) + a->error.x,
               a->error.y * (fabs(rival.y) + fabs(to_spot.y) + a->error.y));
}

VF_INLINE uint64_t neighbour_of(const vf_digital_args *a, const colour *c, uint32_t link)
{
    return a->links[link] + c->shift - VF_NO_SHIFT;
}

/* The link to a neighbour that is nearer to the spot, or VF_NONE if the spot has this colour. */
VF_INLINE uint32_t nearer_neighbour(const vf_digital_args *a, const colour *c, spot at)
{
    const vf_way to_spot = way_to_spot(a, c, at);
    uint32_t best = VF_NONE;
    double least = INFINITY;
    VF_ROLLED
    for (uint32_t link = c->begin; link < c->end; link++) {
        const vf_way rival = a->ways[link];
        const double lead = lead_over(rival, to_spot), error = error_of_lead(a, rival, to_spot);
        if (lead > error || lead >= least)
            continue;
        if (lead < -error || is_exactly_nearer(a, neighbour_of(a, c, link), name_of(c), at)) {
            best = link;
            least = lead;
        }
    }
    return best;
}

/* Takes `c` from any colour to that of the spot. */
VF_INLINE void find_colour(const vf_digital_args *a, colour *c, spot at)
{
    for (uint32_t link; (link = nearer_neighbour(a, c, at)) != VF_NONE;) {
        const uint64_t name = neighbour_of(a, c, link);
        *c = colour_named(a, vf_link_droplet(name), (uint32_t)name);
    }
}

#endif
