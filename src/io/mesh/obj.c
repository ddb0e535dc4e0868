/* Wavefront OBJ. The segments of a 2D mesh are its lines. */
#include "io/mesh/formats.h"

#include "io/decimal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LINE_BYTES = 8 * VF_DECIMAL_BYTES };

/* Nine digits, which read back as the same float. */
static char *put_float(char *to, float value)
{
    const double size = fabsf(value);
    if (size >= 1e8 || (size < 1e-5 && size > 0))
        return to + snprintf(to, VF_DECIMAL_BYTES, "%.9g", value);
    int64_t unit = 1;
    while (size > 0 && size * (double)unit < 1e8)
        unit *= 10;
    const int64_t digits = (int64_t)(size * (double)unit + 0.5);
    *to = '-';
    char *point = vf_put_integer(to + (value < 0), digits / unit);
    char *end = vf_put_integer(point, unit + digits % unit); /* a 1, and then the decimals */
    *point = '.';
    while (end[-1] == '0')
        end--;
    return end == point + 1 ? point : end;
}

static char *put_vector(char *to, const float *vectors, int dim, int64_t index)
{
    float vector[3];
    vf_in_space(vectors, dim, index, vector);
    for (int k = 0; k < 3; k++) {
        *to = ' ';
        to = put_float(to + 1, vector[k]);
    }
    *to = '\n';
    return to + 1;
}

static bool has_normals(const vf_surface *mesh)
{
    return mesh->normals && mesh->dim == 3;
}

static char *write_vertex(const void *from, int64_t index, char *to)
{
    const vf_surface *mesh = from;
    return put_vector(stpcpy(to, "v"), mesh->vertices, mesh->dim, index);
}

static char *write_normal(const void *from, int64_t index, char *to)
{
    const vf_surface *mesh = from;
    return put_vector(stpcpy(to, "vn"), mesh->normals, mesh->dim, index);
}

static char *write_face(const void *from, int64_t index, char *to)
{
    const vf_surface *mesh = from;
    *to++ = mesh->dim == 3 ? 'f' : 'l';
    for (int corner = 0; corner < mesh->dim; corner++) {
        const int64_t number = (int64_t)mesh->faces[index * mesh->dim + corner] + 1;
        to = vf_put_integer(stpcpy(to, " "), number);
        if (has_normals(mesh))
            to = vf_put_integer(stpcpy(to, "//"), number);
    }
    *to = '\n';
    return to + 1;
}

vf_status vf_write_obj(vf_mesh_writer *writer)
{
    static const char header[] = "# made by voroflip\n";
    const vf_surface *mesh = writer->mesh;
    const int64_t normals = has_normals(mesh) ? mesh->vertex_count : 0;
    TRY(vf_append_header(writer, header, sizeof header - 1));
    TRY(vf_append_records(writer,
                          (vf_records){write_vertex, mesh, mesh->vertex_count, LINE_BYTES, 0}));
    TRY(vf_append_records(writer, (vf_records){write_normal, mesh, normals, LINE_BYTES, 0}));
    return vf_append_records(writer,
                             (vf_records){write_face, mesh, mesh->face_count, LINE_BYTES, 0});
}
