/* Writes the density as legacy VTK, as many simulators do. */
#include "solver.h"

#include <endian.h>
#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool append_slab(const solver *s, const vf_field *density, const char *path)
{
    const lattice *l = &s->lattice;
    FILE *file = fopen(path, s->rank == 0 ? "wx" : "a");
    if (!file)
        return false;
    if (s->rank == 0)
        fprintf(file,
                "# vtk DataFile Version 2.0\nemulsion\nBINARY\nDATASET STRUCTURED_POINTS\n"
                "DIMENSIONS %d %d 1\nORIGIN 0 0 0\nSPACING 1 1 1\nPOINT_DATA %lld\n"
                "SCALARS density float\nLOOKUP_TABLE default\n",
                l->nx, l->ny, (long long)l->nx * l->ny);
    uint32_t *row = cpu_device().allocate(l->nx * sizeof *row);
    for (int y = 0; y < l->rows; y++) {
        s->device.copy(row, (const float *)density->data + y * density->row_stride,
                       l->nx * sizeof *row);
        for (int x = 0; x < l->nx; x++)
            row[x] = htobe32(row[x]);
        fwrite(row, sizeof *row, l->nx, file);
    }
    free(row);
    const bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

void write_snapshot(const solver *s, const vf_field *density, const char *prefix, int step)
{
    char *path = NULL;
    if (asprintf(&path, "%s.%d.vtk", prefix, step) < 0)
        stop("too little memory");
    for (int turn = 0; turn < s->ranks; turn++, MPI_Barrier(MPI_COMM_WORLD))
        if (turn == s->rank && !append_slab(s, density, path)) {
            vf_fail(VF_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
            stop(vf_error_message());
        }
    free(path);
}
