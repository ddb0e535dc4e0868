/* The threads that build one cell together. That is a warp in the last pass on a GPU, where cells
 * are few and large, and otherwise one thread. All members take the same branches. */
#ifndef VF_TEAM_H
#define VF_TEAM_H

#include "../lanes.h"

enum { TEAM = VF_EXACT ? VF_WARP : 1 };

VF_INLINE int member(void)
{
    return vf_lane(TEAM);
}

VF_INLINE uint32_t team_vote(bool yes)
{
    return vf_votes(TEAM, yes);
}

VF_INLINE void team_meet(void)
{
    vf_meet(TEAM);
}

VF_INLINE int team_append(int *count, bool wanted)
{
    return vf_append(TEAM, count, wanted);
}

VF_INLINE int from_leader(int value)
{
    team_meet();
    return VF_FROM_LANE(TEAM, value, 0);
}

VF_INLINE double team_max(double value)
{
    VF_COMBINE_LANES(TEAM, value, VF_MAX)
    return value;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare. */
/* Each member takes its share of the indices. */
#define SHARE_OUT(i, count)                                                                        \
    VF_ROLLED                                                                                      \
    for (int i = member(); (i) < (count); (i) += TEAM)
/* The same in whole rounds, for loops that vote. The last round may pass the count. */
#define SHARE_ROUNDS(i, count)                                                                     \
    VF_ROLLED                                                                                      \
    for (int i = member(); (i)-member() < (count); (i) += TEAM)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
