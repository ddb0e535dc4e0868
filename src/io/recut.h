/* How much two ways to cut one axis into equal parts overlap, in whole numbers. */
#ifndef VF_IO_RECUT_H
#define VF_IO_RECUT_H

#include "io/source.h"

/** An old part is 2 * `to` long, and a new one 2 * `from`. */
typedef struct {
    int64_t from, to; /* numbers of parts */
    bool shifted;     /* the new ones begin in the middle of old part 0, whose other half wraps */
} vf_recut;

/** The first new part that an old one overlaps. Those below 0 are the last ones. */
static inline int64_t vf_recut_first(const vf_recut *cut, int64_t old)
{
    return (2 * (old + cut->from) - cut->shifted) * cut->to / (2 * cut->from) - cut->to;
}

/** Not positive if they do not overlap. */
static inline int64_t vf_recut_overlap(const vf_recut *cut, int64_t old, int64_t part)
{
    const int64_t low = (2 * old - cut->shifted) * cut->to;
    return vf_least(low + 2 * cut->to, 2 * cut->from * (part + 1)) -
           vf_most(low, 2 * cut->from * part);
}

#endif
