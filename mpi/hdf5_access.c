/* HDF5 property lists for MPI-IO. */
#include "hdf5_access.h"

#include <mpi.h>

static hid_t keep_if_set(hid_t list, herr_t result)
{
    if (result >= 0)
        return list;
    H5Pclose(list);
    return H5I_INVALID_HID;
}

hid_t vf_hdf5_shared_access(const vf_exchange *exchange)
{
    const hid_t list = H5Pcreate(H5P_FILE_ACCESS);
    if (exchange->size == 1)
        return list;
    return keep_if_set(list, H5Pset_fapl_mpio(list, MPI_COMM_WORLD, MPI_INFO_NULL));
}

hid_t vf_hdf5_collective_transfer(const vf_exchange *exchange)
{
    const hid_t list = H5Pcreate(H5P_DATASET_XFER);
    if (exchange->size == 1)
        return list;
    return keep_if_set(list, H5Pset_dxpl_mpio(list, H5FD_MPIO_COLLECTIVE));
}
