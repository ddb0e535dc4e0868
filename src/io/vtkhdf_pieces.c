/* Appends pieces to a data set. Those of one step are joined into a single partition, since VTK's
 * reader cannot follow a block whose number of partitions changes. */
#include "io/source.h"
#include "io/try.h"
#include "io/values.h"
#include "io/vtkhdf_set.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

enum { BATCH = 4096, POLYHEDRON_TYPE = 42, CELLS_TO_SEND = 1 << 15 };

const char *vf_vtk_cell_folder(vf_vtk_shape shape)
{
    static const char *const folders[] = {"Vertices/", "Lines/", "Polygons/", ""};
    return folders[shape];
}

static void name_stream(vf_vtk_set *set, int place, const char *folder, const char *name,
                        vf_type type, int width)
{
    vf_hdf5_stream *stream = &set->streams[place];
    *stream = (vf_hdf5_stream){.group = set->group, .type = type, .width = width};
    (void)snprintf(stream->name, sizeof stream->name, "%s%s", folder, name);
}

void vf_vtk_start_set(vf_vtk_set *set)
{
    const char *folder = vf_vtk_cell_folder(set->shape);
    name_stream(set, VF_VTK_POINT_STREAM, "", "Points", VF_FLOAT64, 3);
    name_stream(set, VF_VTK_OFFSET_STREAM, folder, "Offsets", VF_INT32, 1);
    name_stream(set, VF_VTK_INDEX_STREAM, folder, "Connectivity", VF_INT32, 1);
    name_stream(set, VF_VTK_TYPE_STREAM, "", "Types", VF_UINT8, 1);
    name_stream(set, VF_VTK_FIRST_FACE_STREAM, "", "PolyhedronOffsets", VF_INT32, 1);
    name_stream(set, VF_VTK_FACE_STREAM, "", "PolyhedronToFaces", VF_INT32, 1);
    name_stream(set, VF_VTK_FIRST_CORNER_STREAM, "", "FaceOffsets", VF_INT32, 1);
    name_stream(set, VF_VTK_CORNER_STREAM, "", "FaceConnectivity", VF_INT32, 1);
}

static vf_status name_arrays(vf_vtk_set *set, const vf_vtk_piece *piece)
{
    if (piece->array_count > VF_VTK_ARRAYS)
        return vf_fail(VF_ERROR_INPUT, "a data set takes at most %d arrays", VF_VTK_ARRAYS);
    set->has_piece = true;
    set->streams[VF_VTK_POINT_STREAM].type = piece->point_type;
    for (; set->array_count < piece->array_count; set->array_count++) {
        const vf_vtk_array *array = &piece->arrays[set->array_count];
        if (strpbrk(array->name, "/.") || strlen(array->name) >= VF_STREAM_NAME_BYTES / 2)
            return vf_fail(VF_ERROR_INPUT, "VTKHDF cannot name an array '%s'", array->name);
        set->of_cells[set->array_count] = array->of_cells;
        name_stream(set, VF_VTK_ARRAY_STREAMS + set->array_count,
                    array->of_cells ? "CellData/" : "PointData/", array->name, array->type,
                    array->components ? array->components : 1);
    }
    return VF_OK;
}

/* Numbers that are given, or else first, first + stride and so on. */
typedef struct {
    const void *values;
    vf_type type;
    int64_t first, stride;
} numbers;

static void take_numbers(const numbers *from, int64_t start, int64_t count, int32_t *to)
{
    if (!from->values) {
        for (int64_t i = 0; i < count; i++)
            to[i] = (int32_t)((start + i) * from->stride);
    } else if (vf_type_size(from->type) == sizeof *to) {
        memcpy(to, (const int32_t *)from->values + start, count * sizeof *to);
    } else if (vf_type_size(from->type) == sizeof(int64_t)) {
        for (int64_t i = 0; i < count; i++)
            to[i] = (int32_t)((const int64_t *)from->values)[start + i];
    } else {
        double wide[BATCH];
        vf_widen(from->type, from->values, start, count, wide);
        for (int64_t i = 0; i < count; i++)
            to[i] = (int32_t)wide[i];
    }
}

static vf_status put_numbers(vf_hdf5_stream *stream, numbers from, int64_t count, int64_t shift)
{
    int32_t batch[BATCH];
    for (int64_t done = 0; done < count; done += BATCH) {
        const int64_t taken = vf_least(BATCH, count - done);
        take_numbers(&from, from.first + done, taken, batch);
        for (int64_t i = 0; i < taken; i++)
            batch[i] += (int32_t)shift;
        TRY(vf_stream_append(stream, batch, taken));
    }
    return VF_OK;
}

vf_status vf_vtk_start_partition(vf_vtk_set *set)
{
    const int starts[] = {VF_VTK_OFFSET_STREAM, VF_VTK_FIRST_FACE_STREAM,
                          VF_VTK_FIRST_CORNER_STREAM};
    for (int i = 0; i < 3 && vf_vtk_has_stream(set, starts[i]); i++)
        TRY(vf_stream_append(&set->streams[starts[i]], &(int32_t){0}, 1));
    return VF_OK;
}

static vf_status put_polyhedra(vf_vtk_set *set, const vf_vtk_piece *piece, const int64_t *counts)
{
    vf_hdf5_stream *streams = set->streams;
    const int64_t *before = set->now.counts, faces = counts[VF_VTK_FACES];
    uint8_t types[BATCH];
    memset(types, POLYHEDRON_TYPE, sizeof types);
    for (int64_t left = piece->cell_count; left > 0; left -= BATCH)
        TRY(vf_stream_append(&streams[VF_VTK_TYPE_STREAM], types, vf_least(left, BATCH)));
    TRY(put_numbers(&streams[VF_VTK_FIRST_FACE_STREAM],
                    (numbers){piece->first_face, VF_INT64, .first = 1}, piece->cell_count,
                    before[VF_VTK_FACES]));
    TRY(put_numbers(&streams[VF_VTK_FACE_STREAM], (numbers){.stride = 1}, faces,
                    before[VF_VTK_FACES]));
    TRY(put_numbers(&streams[VF_VTK_FIRST_CORNER_STREAM],
                    (numbers){piece->first_corner, VF_INT64, .first = 1}, faces,
                    before[VF_VTK_CORNERS]));
    return put_numbers(&streams[VF_VTK_CORNER_STREAM], (numbers){piece->corners, .type = VF_INT64},
                       counts[VF_VTK_CORNERS], before[VF_VTK_POINTS]);
}

static vf_status put_geometry(vf_vtk_set *set, const vf_vtk_piece *piece, const int64_t *counts)
{
    vf_hdf5_stream *streams = set->streams;
    const int64_t *before = set->now.counts;
    const int cell_size = set->shape == VF_VTK_VERTICES ? 1 : piece->cell_size;
    if (before[VF_VTK_CELLS] == 0)
        TRY(vf_vtk_start_partition(set));
    TRY(vf_stream_append(&streams[VF_VTK_POINT_STREAM], piece->points, piece->point_count));
    TRY(put_numbers(&streams[VF_VTK_OFFSET_STREAM],
                    (numbers){piece->offsets, VF_INT64, .first = 1, .stride = cell_size},
                    counts[VF_VTK_CELLS], before[VF_VTK_INDICES]));
    TRY(put_numbers(&streams[VF_VTK_INDEX_STREAM],
                    (numbers){piece->indices, piece->index_type, .stride = 1},
                    counts[VF_VTK_INDICES], before[VF_VTK_POINTS]));
    return set->shape == VF_VTK_POLYHEDRA ? put_polyhedra(set, piece, counts) : VF_OK;
}

static void count_piece(vf_vtk_shape shape, const vf_vtk_piece *piece, int64_t *counts)
{
    const int64_t cells = shape == VF_VTK_VERTICES ? piece->point_count : piece->cell_count;
    counts[VF_VTK_POINTS] = piece->point_count;
    counts[VF_VTK_CELLS] = cells;
    if (shape == VF_VTK_VERTICES || cells == 0)
        counts[VF_VTK_INDICES] = cells;
    else
        counts[VF_VTK_INDICES] = piece->offsets ? piece->offsets[cells] : cells * piece->cell_size;
    if (shape == VF_VTK_POLYHEDRA && cells > 0) {
        counts[VF_VTK_FACES] = piece->first_face[cells];
        counts[VF_VTK_CORNERS] = piece->first_corner[counts[VF_VTK_FACES]];
    }
}

/* The disk works while the next piece is made, and little is left for the flush at the end. */
static void start_writing_back(vf_vtk_set *set, int64_t cells)
{
    set->unsent_cells += cells;
    if (set->unsent_cells < CELLS_TO_SEND)
        return;
    set->unsent_cells = 0;
    (void)sync_file_range(set->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static vf_status put_piece(vf_vtk_set *set, const vf_vtk_piece *piece)
{
    int64_t counts[VF_VTK_COUNTS] = {0};
    if (!set->has_piece)
        TRY(name_arrays(set, piece));
    count_piece(set->shape, piece, counts);
    if (counts[VF_VTK_CELLS] == 0)
        return VF_OK;
    for (int i = 0; i < VF_VTK_COUNTS; i++)
        if (counts[i] > INT32_MAX - set->now.counts[i])
            return vf_fail(VF_ERROR_INPUT, "the cells of one step have over 2^31 corners");
    TRY(put_geometry(set, piece, counts));
    for (int i = 0; i < set->array_count; i++)
        TRY(vf_stream_append(&set->streams[VF_VTK_ARRAY_STREAMS + i], piece->arrays[i].values,
                             counts[set->of_cells[i] ? VF_VTK_CELLS : VF_VTK_POINTS]));
    for (int i = 0; i < VF_VTK_COUNTS; i++)
        set->now.counts[i] += counts[i];
    start_writing_back(set, counts[VF_VTK_CELLS]);
    return VF_OK;
}

vf_status vf_vtk_put_piece(vf_vtk_set *set, const vf_vtk_piece *piece)
{
    const vf_status status = put_piece(set, piece);
    return status == VF_OK ? VF_OK
                           : vf_fail(status, "cannot write %s: %s", set->shown, vf_error_message());
}
