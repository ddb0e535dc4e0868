/* What the groups of tests over several ranks share. */
#ifndef TEST_RANKS_H
#define TEST_RANKS_H

#include "support/paired_run.h"

extern vf_exchange *world;
extern paired_run run;
extern bool over_nccl;

/* Ranks that share a GPU take turns on it, which makes each frame slow, so they get fewer. */
bool more_rounds(int round, int rounds);
/* Alternates across tests too, as a test over NCCL has one round. */
int next_dim(void);
/* Makes the trackers of `run`, at times with random slabs. */
void start_field(field *grid);

#endif
