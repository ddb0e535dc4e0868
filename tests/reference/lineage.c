/* Merges and splits, from the label of every site in two frames. */
#include "matching.h"

#include <stdlib.h>

static int64_t most_overlapped(const results *own, const results *other, int64_t droplet)
{
    int64_t *shared = allocate(other->frame.droplets + 1, sizeof *shared), most = -1;
    for (int64_t site = 0; site < own->sites; site++)
        shared[other->labels[site]] += own->labels[site] == droplet + 1;
    for (int64_t i = 0; i < other->frame.droplets; i++)
        if (shared[i + 1] > (most < 0 ? 0 : shared[most + 1]))
            most = i;
    free(shared);
    return most;
}

static void judge_hub(const results *frame, match *kin, int64_t hub, int64_t size, match *verdict)
{
    int64_t count = 0, sum = 0, smallest = INT64_MAX;
    for (int64_t i = 0; i < frame->frame.droplets; i++) {
        const int64_t own = frame->droplets[i].size;
        if (kin[i].hub == hub && kin[i].partner < 0 && 3 * own * own < size)
            kin[i].hub = -1;
        if (kin[i].hub != hub)
            continue;
        count++;
        sum += own;
        smallest = own < smallest ? own : smallest;
    }
    verdict->is_hub = count >= 2 && size > sum - smallest / 2.0 && size < 2 * sum;
    for (int64_t i = 0; i < frame->frame.droplets; i++)
        if (kin[i].hub == hub && !verdict->is_hub)
            kin[i].hub = -1;
}

void find_lineage(const results *frames[2], match *matches[2])
{
    for (int side = PAST; side <= NOW; side++) {
        const results *own = frames[side], *other = frames[!side];
        for (int64_t i = 0; i < own->frame.droplets; i++) {
            match *kin = &matches[side][i];
            kin->hub = kin->partner >= 0 ? kin->partner : most_overlapped(own, other, i);
        }
        for (int64_t hub = 0; hub < other->frame.droplets; hub++)
            judge_hub(own, matches[side], hub, other->droplets[hub].size, &matches[!side][hub]);
    }
    for (int side = PAST; side <= NOW; side++)
        for (int64_t i = 0; i < frames[side]->frame.droplets; i++)
            if (matches[side][i].is_hub || matches[side][i].hub >= 0)
                matches[side][i].partner = -1;
}
