/* Small reductions over the ranks. All are collective. */
#ifndef VF_IO_RANKS_H
#define VF_IO_RANKS_H

#include "voroflip.h"

#include <limits.h>

/** Replaces each of `values` by its sum over all ranks. `before`, unless NULL, gets the sums over
 *  the ranks below this one. */
vf_status vf_sum_over_ranks(const vf_exchange *exchange, int64_t *values, int count,
                            int64_t *before);

/** Gives every rank the bytes of rank 0. */
vf_status vf_share_bytes(const vf_exchange *exchange, void *data, size_t bytes);

/** Gives every rank the text of rank 0, in a buffer of PATH_MAX bytes. */
vf_status vf_share_text(const vf_exchange *exchange, char text[PATH_MAX]);

/** Replaces `value` by the largest that any rank holds. */
vf_status vf_max_over_ranks(const vf_exchange *exchange, double *value);

#endif
