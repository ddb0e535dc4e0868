/* Gathers the points round a cell into its queue. */
#ifndef VF_QUEUE_H
#define VF_QUEUE_H

#include "small_cell.h"

enum { QUEUE_ROOM = DIM == 2 ? 56 : 128, MOST_POINTS_SEEN = DIM == 2 ? 600 : 4000 };

/* A waiting point is one word that sorts by distance: the leading bits of its square as a float,
 * three bits of shift for each axis, and the point. */
enum { SHIFT_BITS = 9, MOST_PERIODS = 3 };

VF_INLINE uint64_t waiting_word(double distance2, uint32_t periods, uint32_t point)
{
    const float rough = (float)distance2;
    uint32_t bits;
    memcpy(&bits, &rough, sizeof bits);
    return vf_link(bits >> SHIFT_BITS << SHIFT_BITS | periods, point);
}

/* Never more than the square of the distance to the point. */
VF_INLINE float least_distance2(uint64_t word)
{
    const uint32_t bits = (uint32_t)(word >> 32);
    float rough;
    memcpy(&rough, &bits, sizeof rough);
    return rough * (1 - 0x1p-12F);
}

VF_INLINE plane_name name_of(uint64_t word)
{
    plane_name name = {(uint32_t)word, VF_NO_SHIFT};
    if (word >> 32 & ((1 << SHIFT_BITS) - 1)) {
        int periods[3] = {0, 0, 0};
        VF_EACH_AXIS (k, DIM)
            periods[k] = (int)((word >> (32 + 3 * k) & 7) ^ 4) - 4;
        name.code = vf_pack_shift(periods);
    }
    return name;
}

/* Twins, and points lost in the rounding of an image, are for the last pass. */
VF_INLINE bool is_too_near(const vf_space *space, uint64_t word)
{
    const double least = name_of(word).code == VF_NO_SHIFT ? 0x1p-60 : 0x1p20 * space->rounding;
    return least_distance2(word) <= least * least;
}

/* The points from `inner` to `outer` away that lie in a box round the cell's point. */
typedef struct {
    double inner, outer;
    double low[3], high[3];
} shell;

/* Lists the shell's points in `spare`, and returns how many there are, even if they do not fit. */
VF_INLINE int queue_shell(const vf_search *search, bool by_tree, cell *c, uint32_t own,
                          const shell *s, int *seen)
{
    const vf_space *space = &search->space;
    int queued = 0;
    vf_images images = vf_images_near(space, DIM, c->site.own, s->outer);
    do {
        const vf_view view = vf_view_from(space, DIM, c->site.own, images.now);
        const double least = vf_shell_border2(s->inner, &view);
        const double most = vf_shell_border2(s->outer, &view);
        const uint32_t skipped = view.shift == VF_NO_SHIFT ? own : VF_NONE;
        uint32_t periods = 0;
        VF_EACH_AXIS (k, DIM) {
            periods |= (uint32_t)(images.now[k] & 7) << 3 * k;
            c->given_up |= images.now[k] > MOST_PERIODS || images.now[k] < -MOST_PERIODS;
        }
        vf_ball ball = by_tree ? vf_ball_in_tree()
                               : vf_box_in_bins(space, DIM, &search->bins, &view, s->low, s->high);
        vf_stretch stretch;
        while (*seen <= MOST_POINTS_SEEN &&
               (by_tree ? vf_next_in_tree(space, DIM, &search->tree, &ball, view.at, most, false,
                                          &stretch)
                        : vf_next_in_bins(&search->bins, DIM, &ball, &stretch))) {
            *seen += 1 + (int)VF_MIN(stretch.end - stretch.begin, (uint32_t)MOST_POINTS_SEEN);
            stretch.end = *seen > MOST_POINTS_SEEN ? stretch.begin : stretch.end;
            VF_ROLLED
            for (uint32_t point = stretch.begin; point < stretch.end; point++) {
                const double distance2 =
                    vf_distance2(space, DIM, c->site.points + (size_t)point * DIM, view.at);
                if (distance2 >= least && distance2 < most && point != skipped) {
                    c->spare[VF_MIN(queued, QUEUE_ROOM - 1)].key =
                        waiting_word(distance2, periods, point);
                    queued++;
                }
            }
        }
    } while (!c->given_up && vf_next_image(&images, DIM));
    c->given_up |= *seen > MOST_POINTS_SEEN;
    return queued;
}

/* Lays a cell over arrays that it declares. */
#define DECLARE_SMALL_CELL(c, a, cloud, extent)                                                    \
    plane_name planes[ROOM];                                                                       \
    name_or_key spare[QUEUE_ROOM];                                                                 \
    vertex vertices[ROOM];                                                                         \
    corner corners[ROOM], new_corners[ROOM + 1];                                                   \
    plane_id hits[ROOM], ranks[ROOM];                                                              \
    uint64_t plane_sets[DIM == 3 ? MOST_HITS : 1];                                                 \
    cell c = {{&(a)->search.space, (cloud)->at, {0, 0, 0}, extent},                                \
              (cloud)->slots,                                                                      \
              (a)->as_simplices,                                                                   \
              planes,                                                                              \
              spare,                                                                               \
              vertices,                                                                            \
              corners,                                                                             \
              new_corners,                                                                         \
              hits,                                                                                \
              ranks,                                                                               \
              plane_sets,                                                                          \
              NULL,                                                                                \
              0,                                                                                   \
              0,                                                                                   \
              ROOM,                                                                                \
              0,                                                                                   \
              false,                                                                               \
              false}

/* Beyond this, the squares of distances leave the range of floats. */
VF_INLINE bool suits_floats(double distance)
{
    return distance > 0x1p-48 && distance < 0x1p48;
}

#endif
