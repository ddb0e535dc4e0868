/* voroflip over MPI ranks. Link the CMake target voroflip::mpi. */
#ifndef VOROFLIP_MPI_H
#define VOROFLIP_MPI_H

#include "voroflip.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Makes the exchange for vf_context_config from a duplicate of `communicator`. The caller starts
 *  MPI, with MPI_THREAD_FUNNELED or more, and uses voroflip from a thread that may call MPI.
 *  NCCL carries GPU memory if it is installed and every rank has a GPU of its own.
 *  Release with vf_mpi_exchange_destroy. Collective. */
vf_status vf_mpi_exchange_create(MPI_Comm communicator, vf_exchange **exchange);

/** The same for a communicator of Fortran, or of mpi4py's py2f. */
vf_status vf_mpi_exchange_create_fortran(MPI_Fint communicator, vf_exchange **exchange);

/** Destroy its contexts first. Takes NULL, and may follow MPI_Finalize. Collective. */
void vf_mpi_exchange_destroy(vf_exchange *exchange);

#ifdef __cplusplus
}
#endif

#endif
