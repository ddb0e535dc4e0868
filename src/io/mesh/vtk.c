/* VTKHDF PolyData. Rank 0 writes, and takes the other ranks' parts one at a time. */
#include "io/mesh/formats.h"

#include "io/vtkhdf.h"

#include <stdlib.h>

enum { VERTICES, NORMALS, DROPLETS, FACES, ARRAYS };

/* One rank's arrays, as rank 0 has them. */
typedef struct {
    const void *data[ARRAYS];
    void *owned[ARRAYS];
    size_t bytes[ARRAYS];
} part;

static vf_status bring_part(const vf_mesh_writer *writer, int from, part *p)
{
    const vf_surface *mesh = writer->mesh;
    const size_t vertex_bytes = (size_t)mesh->vertex_count * 4, dim = (size_t)mesh->dim;
    *p = (part){.data = {mesh->vertices, mesh->normals, mesh->droplets, mesh->faces},
                .bytes = {vertex_bytes * dim, mesh->normals ? vertex_bytes * dim : 0, vertex_bytes,
                          (size_t)mesh->face_count * 4 * dim}};
    for (int i = 0; from > 0 && i < ARRAYS; i++) {
        TRY(vf_bring_to_first(writer->output->exchange, from, p->data[i], &p->bytes[i],
                              &p->owned[i]));
        p->data[i] = p->owned[i];
    }
    return VF_OK;
}

static vf_status add_z(part *p, int array, int64_t count)
{
    float(*vectors)[3] = calloc((size_t)count + 1, sizeof *vectors);
    if (!vectors)
        return vf_out_of_memory();
    for (int64_t i = 0; i < count; i++)
        vf_in_space(p->data[array], 2, i, vectors[i]);
    free(p->owned[array]);
    p->data[array] = p->owned[array] = vectors;
    return VF_OK;
}

/* The writer adds `first_vertex` to a piece's indices, which then are those of the whole mesh. */
static vf_status put_part(vf_vtk_set *set, const vf_surface *mesh, part *p, int64_t *first_vertex)
{
    const int64_t vertices = (int64_t)p->bytes[DROPLETS] / 4,
                  corners = (int64_t)p->bytes[FACES] / 4;
    int32_t *faces = p->owned[FACES];
    for (int64_t i = 0; faces && i < corners; i++)
        faces[i] -= (int32_t)*first_vertex;
    *first_vertex += vertices;
    if (mesh->dim == 2)
        TRY(add_z(p, VERTICES, vertices));
    if (mesh->dim == 2 && mesh->normals)
        TRY(add_z(p, NORMALS, vertices));
    const vf_vtk_array arrays[] = {{"droplet", VF_INT32, 1, false, p->data[DROPLETS]},
                                   {"Normals", VF_FLOAT32, 3, false, p->data[NORMALS]}};
    return vf_vtk_put_piece(set, &(vf_vtk_piece){.point_count = vertices,
                                                 .cell_count = corners / mesh->dim,
                                                 .point_type = VF_FLOAT32,
                                                 .points = p->data[VERTICES],
                                                 .cell_size = mesh->dim,
                                                 .index_type = VF_INT32,
                                                 .indices = p->data[FACES],
                                                 .array_count = mesh->normals ? 2 : 1,
                                                 .arrays = arrays});
}

vf_status vf_write_mesh_vtkhdf(vf_mesh_writer *writer)
{
    const vf_output *output = writer->output;
    const vf_exchange *exchange = output->exchange;
    const bool writes = exchange->rank == 0;
    vf_vtk_file *file = NULL;
    vf_vtk_set *set = NULL;
    vf_status status = writes ? vf_vtk_create(output->temporary, output->path, &file) : VF_OK;
    if (writes && status == VF_OK)
        status = vf_vtk_add_set(file, NULL, writer->mesh->dim == 3 ? VF_VTK_POLYGONS : VF_VTK_LINES,
                                &set);
    int64_t first_vertex = 0;
    for (int from = 0; from < exchange->size && (status = vf_agree(exchange, status)) == VF_OK;
         from++) {
        part p;
        status = bring_part(writer, from, &p);
        if (writes && status == VF_OK)
            status = put_part(set, writer->mesh, &p, &first_vertex);
        for (int i = 0; i < ARRAYS; i++)
            free(p.owned[i]);
    }
    return writes ? vf_vtk_close(file, status) : status;
}
