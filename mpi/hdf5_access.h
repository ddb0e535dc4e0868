/* HDF5 property lists for a file that all ranks of the tool open together. `exchange` is the one
 * from vf_world_start, or vf_exchange_alone() for a file that this rank opens by itself. */
#ifndef VF_HDF5_ACCESS_H
#define VF_HDF5_ACCESS_H

#include "voroflip.h"

#include <hdf5.h>

/** A file access list: MPI-IO on several ranks, plain on one. Release with H5Pclose. */
hid_t vf_hdf5_shared_access(const vf_exchange *exchange);

/** A transfer list that makes H5Dwrite collective on several ranks. Release with H5Pclose. */
hid_t vf_hdf5_collective_transfer(const vf_exchange *exchange);

#endif
