/* This rank's whole slab of a frame, in memory. */
#ifndef VF_CLI_SURFACE_SLAB_H
#define VF_CLI_SURFACE_SLAB_H

#include "cli/field.h"

typedef struct {
    vf_field rows;
    void *memory; /* to be freed */
} cli_slab;

/** Refuses a prepared field whose slabs do not fit this machine's memory. */
vf_status cli_check_slab_fits(const cli_field *field);

/** Reads the current frame. Not collective. */
vf_status cli_read_slab(cli_field *field, cli_slab *slab);

#endif
