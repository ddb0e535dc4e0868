/* Takes the communicators of Fortran, which are integers. */
#include "voroflip_mpi.h"

vf_status vf_mpi_exchange_create_fortran(MPI_Fint communicator, vf_exchange **exchange)
{
    /* MPI ends a program that converts a handle while it is not running. */
    int started = 0, finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return vf_mpi_exchange_create(started && !finished ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL,
                                  exchange);
}
