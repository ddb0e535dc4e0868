/* Writes a surface's mesh, in the format that the file's name ends in, and its table of droplets.
 * The bytes do not depend on the number of ranks. */
#ifndef VF_IO_MESH_FILE_H
#define VF_IO_MESH_FILE_H

#include "voroflip_surface.h"

#include <stdio.h>

/** Fails unless the name is that of a format which can hold a mesh of `dim` dimensions. */
vf_status vf_check_mesh_name(const char *path, int dim);

/** Whether that format holds the vertices' normals. */
bool vf_mesh_has_normals(const char *path);

/** The file appears whole or not at all. `surface` is in host memory. Collective. */
vf_status vf_write_mesh(const vf_exchange *exchange, const char *path, bool overwrite, int threads,
                        const vf_surface *surface);

/** Writes the table as CSV, to the `file` of rank 0. Collective. */
vf_status vf_write_surface_table(const vf_exchange *exchange, FILE *file, const vf_table *table);

#endif
