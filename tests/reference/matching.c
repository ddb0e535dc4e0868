/* Pairs the droplets of two frames, by id or as mutual nearest centres. */
#include "matching.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int64_t index; /* or -1 */
    double distance_squared;
    bool tied;
} nearest;

static nearest find_nearest(const space *where, const droplet_row *droplet, const results *others,
                            double max_move)
{
    nearest best = {-1, INFINITY, false};
    for (int64_t i = 0; i < others->frame.droplets; i++) {
        bool tied = false;
        const double squared =
            nearest_image(where, droplet->centre, others->droplets[i].centre, &tied)
                .distance_squared;
        if (max_move > 0 && squared > max_move * max_move)
            continue;
        if (squared < best.distance_squared)
            best = (nearest){i, squared, tied};
        else if (squared == best.distance_squared)
            best.tied = true;
    }
    return best;
}

static nearest find_id(const droplet_row *droplet, const results *others)
{
    for (int64_t i = 0; i < others->frame.droplets; i++)
        if (others->droplets[i].id == droplet->id)
            return (nearest){.index = i};
    return (nearest){.index = -1};
}

static match decide(int64_t index, nearest choice, const nearest *other_choices)
{
    if (choice.index < 0)
        return (match){.partner = -1};
    const nearest reply = other_choices[choice.index];
    if (choice.tied || (reply.tied && reply.distance_squared == choice.distance_squared))
        return (match){.partner = -1, .doubtful = true};
    return (match){.partner = reply.index == index ? choice.index : -1};
}

void match_frames(const space *spaces[2], const results *frames[2], bool has_ids, double max_move,
                  match *matches[2])
{
    nearest *choices[2];
    for (int side = PAST; side <= NOW; side++) {
        choices[side] = allocate(frames[side]->frame.droplets, sizeof(nearest));
        for (int64_t i = 0; i < frames[side]->frame.droplets; i++) {
            const droplet_row *droplet = &frames[side]->droplets[i];
            choices[side][i] = has_ids
                                   ? find_id(droplet, frames[!side])
                                   : find_nearest(spaces[!side], droplet, frames[!side], max_move);
        }
    }
    for (int side = PAST; side <= NOW; side++) {
        matches[side] = allocate(frames[side]->frame.droplets, sizeof(match));
        for (int64_t i = 0; i < frames[side]->frame.droplets; i++) {
            matches[side][i] = decide(i, choices[side][i], choices[!side]);
            matches[side][i].hub = -1;
        }
    }
    free(choices[PAST]);
    free(choices[NOW]);
}
