/* Binary PLY. The segments of a 2D mesh are its edges. */
#include "io/mesh/formats.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static char *write_vertex(const void *from, int64_t index, char *to)
{
    const vf_surface *mesh = from;
    float vector[3];
    vf_in_space(mesh->vertices, mesh->dim, index, vector);
    to = mempcpy(to, vector, sizeof vector);
    if (mesh->normals) {
        vf_in_space(mesh->normals, mesh->dim, index, vector);
        to = mempcpy(to, vector, sizeof vector);
    }
    return mempcpy(to, &mesh->droplets[index], sizeof(int32_t));
}

static char *write_triangle(const void *faces, int64_t index, char *to)
{
    *to = 3;
    return mempcpy(to + 1, (const int32_t *)faces + 3 * index, 3 * sizeof(int32_t));
}

static char *write_edge(const void *faces, int64_t index, char *to)
{
    return mempcpy(to, (const int32_t *)faces + 2 * index, 2 * sizeof(int32_t));
}

vf_status vf_write_ply(vf_mesh_writer *writer)
{
    const vf_surface *mesh = writer->mesh;
    const bool solid = mesh->dim == 3;
    char header[512];
    const int length = snprintf(
        header, sizeof header,
        "ply\nformat binary_%s_endian 1.0\ncomment made by voroflip\n"
        "element vertex %" PRId64 "\nproperty float x\nproperty float y\nproperty float z\n%s"
        "property int droplet\nelement %s %" PRId64 "\n%send_header\n",
        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little" : "big", mesh->total_vertices,
        mesh->normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "",
        solid ? "face" : "edge", mesh->total_faces,
        solid ? "property list uchar int vertex_indices\n"
              : "property int vertex1\nproperty int vertex2\n");
    const size_t vertex_bytes = mesh->normals ? 28 : 16, face_bytes = solid ? 13 : 8;
    TRY(vf_append_header(writer, header, (size_t)length));
    TRY(vf_append_records(
        writer, (vf_records){write_vertex, mesh, mesh->vertex_count, vertex_bytes, vertex_bytes}));
    return vf_append_records(writer, (vf_records){solid ? write_triangle : write_edge, mesh->faces,
                                                  mesh->face_count, face_bytes, face_bytes});
}
