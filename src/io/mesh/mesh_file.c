/* Chooses the format of a mesh, and writes the table of droplets. */
#include "io/mesh/mesh_file.h"

#include "io/decimal.h"
#include "io/mesh/formats.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* NULL for a name of no format. */
static vf_mesh_format *format_of(const char *path)
{
    static const struct {
        const char *ending;
        vf_mesh_format *write;
    } formats[] = {{".ply", vf_write_ply},
                   {".obj", vf_write_obj},
                   {".stl", vf_write_stl},
                   {".vtkhdf", vf_write_mesh_vtkhdf},
                   {".hdf", vf_write_mesh_vtkhdf}};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(ending, formats[i].ending) == 0)
            return formats[i].write;
    return NULL;
}

vf_status vf_check_mesh_name(const char *path, int dim)
{
    if (!format_of(path))
        return vf_fail(VF_ERROR_INPUT,
                       "the name of a mesh ends in .ply, .obj, .stl or .vtkhdf, unlike '%s'", path);
    if (dim == 2 && format_of(path) == vf_write_stl)
        return vf_fail(VF_ERROR_INPUT, "STL holds only triangles, and the outlines of a 2D field "
                                       "have none; write .ply, .obj or .vtkhdf");
    return VF_OK;
}

bool vf_mesh_has_normals(const char *path)
{
    return format_of(path) != vf_write_stl;
}

vf_status vf_write_mesh(const vf_exchange *exchange, const char *path, bool overwrite, int threads,
                        const vf_surface *surface)
{
    TRY(vf_check_mesh_name(path, surface->dim));
    if (surface->memory != VF_MEMORY_HOST)
        return vf_fail(VF_ERROR_INPUT, "only a mesh in host memory can be written");
    vf_output output;
    TRY(vf_output_begin(exchange, path, overwrite, &output));
    vf_mesh_writer writer = {surface, &output, threads > 0 ? threads : 1, 0};
    return vf_output_finish(&output, format_of(path)(&writer));
}

static char *put_row(const vf_table *table, int64_t row, char *to)
{
    for (const vf_column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        to = column->type == VF_INT64 ? vf_put_integer(to, ((const int64_t *)column->data)[row])
                                      : vf_put_real(to, ((const double *)column->data)[row]);
        *to++ = ',';
    }
    to[-1] = '\n';
    return to;
}

vf_status vf_write_surface_table(const vf_exchange *exchange, FILE *file, const vf_table *table)
{
    char *text = malloc((size_t)(table->rows * table->column_count + 1) * VF_DECIMAL_BYTES);
    vf_status status = vf_agree(exchange, text ? VF_OK : vf_out_of_memory());
    char *end = text;
    for (int64_t row = 0; text && row < table->rows; row++)
        end = put_row(table, row, end);
    for (int i = 0; status == VF_OK && exchange->rank == 0 && i < table->column_count; i++)
        fprintf(file, "%s%c", table->columns[i].name, i + 1 < table->column_count ? ',' : '\n');
    for (int from = 0; status == VF_OK && from < exchange->size; from++) {
        void *brought = NULL;
        size_t bytes = (size_t)(end - text);
        if (from > 0)
            status = vf_bring_to_first(exchange, from, text, &bytes, &brought);
        if (status == VF_OK && exchange->rank == 0)
            fwrite(brought ? brought : text, 1, bytes, file);
        free(brought);
    }
    free(text);
    return status;
}
