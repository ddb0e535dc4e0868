/* Makes an HDF5 file in the run format, with its header and with room for tables of known lengths.
 */
#ifndef VF_IO_RUN_LAYOUT_H
#define VF_IO_RUN_LAYOUT_H

#include "io/run.h"

/** Where in the file each column begins. */
typedef struct {
    int64_t offsets[VF_RUN_TABLES][VF_RUN_COLUMNS];
} vf_run_layout;

/** Rank 0 writes and closes the file, since all ranks hang if parallel HDF5 fails to write on one.
 *  Collective. */
vf_status vf_run_lay_out(const vf_exchange *exchange, const char *path, const vf_run_header *header,
                         const vf_run_table tables[VF_RUN_TABLES], vf_run_layout *layout);

#endif
