/* The threads that build one cell together. That is a warp in the last pass on a GPU, where cells
 * are few and large, and otherwise one thread. All members take the same branches. */
#ifndef VF_TEAM_H
#define VF_TEAM_H

#include "../portable.h"

#if defined(__CUDACC__) && VF_EXACT

enum { TEAM = 32 };

VF_INLINE int member(void)
{
    return (int)(threadIdx.x % TEAM);
}

/* Bit i is what member i says. */
VF_INLINE uint32_t team_vote(bool yes)
{
    return __ballot_sync(~0U, yes);
}

/* Lets each member see what the others have written. */
VF_INLINE void team_meet(void)
{
    __syncwarp();
}

VF_INLINE int from_leader(int value)
{
    __syncwarp();
    return __shfl_sync(~0U, value, 0);
}

VF_INLINE double team_max(double value)
{
    for (int step = TEAM / 2; step > 0; step /= 2)
        value = vf_max(value, __shfl_xor_sync(~0U, value, step));
    return value;
}

#else

enum { TEAM = 1 };

VF_INLINE int member(void)
{
    return 0;
}

VF_INLINE uint32_t team_vote(bool yes)
{
    return yes;
}

VF_INLINE void team_meet(void)
{
}

VF_INLINE int from_leader(int value)
{
    return value;
}

VF_INLINE double team_max(double value)
{
    return value;
}

#endif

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

/* Gives each member that wants one the next place in a list. */
VF_INLINE int team_append(int *count, bool wanted)
{
    const uint32_t votes = team_vote(wanted);
    const int at = *count + vf_popcount(votes & ((1U << member()) - 1));
    *count += vf_popcount(votes);
    return at;
}

#endif
