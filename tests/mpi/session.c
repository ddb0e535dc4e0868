/* Starts and ends MPI round a cmocka program. */
#include "session.h"

#include "support/harness.h"

#include <stdio.h>
#include <stdlib.h>

vf_exchange *start_ranks(void)
{
    int provided = 0;
    vf_exchange *exchange = NULL;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    require_ok(vf_mpi_exchange_create(MPI_COMM_WORLD, &exchange));
    if (exchange->rank > 0)
        require(freopen("/dev/null", "w", stdout), "cannot silence rank %d", exchange->rank);
    return exchange;
}

void end_ranks(vf_exchange *exchange)
{
    vf_mpi_exchange_destroy(exchange);
    MPI_Finalize();
}
