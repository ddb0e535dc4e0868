/* Runs out of device memory at many different points of a run. */
#ifndef TEST_MEMORY_LIMITS_H
#define TEST_MEMORY_LIMITS_H

#include "voroflip.h"

/* Runs small and large frames under `limits` limits, each of which binds one rank. Every failure
 * must be a clear one, shared by all ranks, that leaves no trace. Collective. */
void check_memory_limits(const vf_exchange *exchange, int dim, bool as_field, int limits);

#endif
