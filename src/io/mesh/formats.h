/* What the writers of meshes share. */
#ifndef VF_IO_MESH_FORMATS_H
#define VF_IO_MESH_FORMATS_H

#include "io/output.h"
#include "io/try.h"
#include "voroflip_surface.h"

typedef struct {
    const vf_surface *mesh;
    const vf_output *output;
    int threads;
    int64_t written; /* by all ranks */
} vf_mesh_writer;

/** Each fills the output's temporary file. Collective. */
typedef vf_status vf_mesh_format(vf_mesh_writer *writer);
vf_mesh_format vf_write_ply, vf_write_obj, vf_write_stl, vf_write_mesh_vtkhdf;

/** Writes one of this rank's vertices or faces at `to`, and returns where it ends. */
typedef char *vf_record_writer(const void *from, int64_t index, char *to);

typedef struct {
    vf_record_writer *write;
    const void *from;
    int64_t count;      /* on this rank */
    size_t most_bytes;  /* of a record, with any that the writer spoils after it */
    size_t exact_bytes; /* of every record, or 0 if they differ */
} vf_records;

/** Appends the records of all ranks, in rank order. Collective. */
vf_status vf_append_records(vf_mesh_writer *writer, vf_records records);
/** Appends what rank 0 gives. Collective. */
vf_status vf_append_header(vf_mesh_writer *writer, const void *header, size_t bytes);

/** Brings `bytes` of rank `from` to rank 0, in memory that it must free. Collective. */
vf_status vf_bring_to_first(const vf_exchange *exchange, int from, const void *data, size_t *bytes,
                            void **brought);

/** A vertex or normal with a z, which is 0 in 2D. */
static inline void vf_in_space(const float *vectors, int dim, int64_t index, float to[3])
{
    to[0] = vectors[index * dim];
    to[1] = vectors[index * dim + 1];
    to[2] = dim == 3 ? vectors[index * dim + 2] : 0;
}

#endif
