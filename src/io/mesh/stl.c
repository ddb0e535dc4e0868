/* Binary STL, in which each triangle has its own corners and normal. */
#include "io/mesh/formats.h"

#include <endian.h>
#include <math.h>
#include <string.h>

enum { TITLE_BYTES = 80, TRIANGLE_BYTES = 50 };

static char *write_triangle(const void *from, int64_t index, char *to)
{
    const vf_surface *mesh = from;
    float vectors[4][3]; /* the normal, and then the corners */
    for (int corner = 0; corner < 3; corner++) {
        const int64_t vertex = mesh->faces[3 * index + corner], own = vertex - mesh->first_vertex;
        const bool is_own = own >= 0 && own < mesh->vertex_count;
        vf_in_space(mesh->vertices, 3,
                    is_own ? own : mesh->vertex_count + vertex - mesh->first_borrowed,
                    vectors[1 + corner]);
    }
    double normal[3], squared = 0;
    for (int k = 0; k < 3; k++) {
        const int i = (k + 1) % 3, j = (k + 2) % 3;
        normal[k] = ((double)vectors[2][i] - vectors[1][i]) * (vectors[3][j] - vectors[1][j]) -
                    ((double)vectors[2][j] - vectors[1][j]) * (vectors[3][i] - vectors[1][i]);
        squared += normal[k] * normal[k];
    }
    const double scale = squared > 0 ? 1 / sqrt(squared) : 0;
    for (int k = 0; k < 3; k++)
        vectors[0][k] = (float)(normal[k] * scale);
    uint32_t words[12];
    memcpy(words, vectors, sizeof words);
    for (int i = 0; i < 12; i++)
        words[i] = htole32(words[i]);
    return mempcpy(mempcpy(to, words, sizeof words), &(uint16_t){0}, sizeof(uint16_t));
}

vf_status vf_write_stl(vf_mesh_writer *writer)
{
    const vf_surface *mesh = writer->mesh;
    if (mesh->total_faces > UINT32_MAX)
        return vf_fail(VF_ERROR_INPUT, "STL holds at most 2^32 - 1 triangles; write PLY");
    struct {
        char title[TITLE_BYTES];
        uint32_t triangles;
    } header = {"made by voroflip", htole32((uint32_t)mesh->total_faces)};
    TRY(vf_append_header(writer, &header, sizeof header));
    return vf_append_records(writer, (vf_records){write_triangle, mesh, mesh->face_count,
                                                  TRIANGLE_BYTES, TRIANGLE_BYTES});
}
