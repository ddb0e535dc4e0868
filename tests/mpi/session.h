/* Starts and ends MPI round a cmocka program. */
#ifndef TEST_SESSION_H
#define TEST_SESSION_H

#include "voroflip_mpi.h"

/* From here on, a failed assertion aborts its rank, so that mpirun ends the others. */
vf_exchange *start_ranks(void);
void end_ranks(vf_exchange *exchange);

#endif
