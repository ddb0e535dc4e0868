/* HDF5 property lists for MPI-IO. Serial HDF5 has none, so several ranks get an invalid list. */
#include "hdf5_access.h"

#ifdef H5_HAVE_PARALLEL
static herr_t share_file(hid_t list)
{
    return H5Pset_fapl_mpio(list, MPI_COMM_WORLD, MPI_INFO_NULL);
}

static herr_t write_together(hid_t list)
{
    return H5Pset_dxpl_mpio(list, H5FD_MPIO_COLLECTIVE);
}
#else
static herr_t (*const share_file)(hid_t) = NULL, (*const write_together)(hid_t) = NULL;
#endif

static hid_t list_for_ranks(const vf_exchange *exchange, hid_t kind, herr_t (*set)(hid_t))
{
    const hid_t list = H5Pcreate(kind);
    if (exchange->size == 1 || (set && set(list) >= 0))
        return list;
    H5Pclose(list);
    return H5I_INVALID_HID;
}

hid_t vf_hdf5_shared_access(const vf_exchange *exchange)
{
    return list_for_ranks(exchange, H5P_FILE_ACCESS, share_file);
}

hid_t vf_hdf5_collective_transfer(const vf_exchange *exchange)
{
    return list_for_ranks(exchange, H5P_DATASET_XFER, write_together);
}
