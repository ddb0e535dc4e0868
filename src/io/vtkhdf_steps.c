/* The tables that say where each step of a data set lies.
 *
 * All empty steps share one partition, which comes last. VTK's reader of PolyData finds a step's
 * offsets by counting the partitions before it, and misses the empty ones. */
#include "io/try.h"
#include "io/vtkhdf_set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOPOLOGIES = 4, NO_COUNT = -1, PARTITIONS = VF_VTK_COUNTS };

static const char *const topologies[TOPOLOGIES] = {"Vertices/", "Lines/", "Polygons/", "Strips/"};

vf_status vf_vtk_end_step(vf_vtk_set *set, double time)
{
    if (set->step_count == set->step_room) {
        vf_vtk_step *steps = realloc(set->steps, (2 * set->step_room + 1) * sizeof *steps);
        if (!steps)
            return vf_out_of_memory();
        set->steps = steps;
        set->step_room = 2 * set->step_room + 1;
    }
    set->now.time = time;
    set->steps[set->step_count++] = set->now;
    set->now = (vf_vtk_step){0};
    return VF_OK;
}

static bool is_empty(const vf_vtk_step *step)
{
    return step->counts[VF_VTK_CELLS] == 0;
}

static bool has_empty_step(const vf_vtk_set *set)
{
    for (int64_t i = 0; i < set->step_count; i++)
        if (is_empty(&set->steps[i]))
            return true;
    return false;
}

static int64_t count_of(const vf_vtk_step *step, int what)
{
    return what == NO_COUNT ? 0 : (what == PARTITIONS ? !is_empty(step) : step->counts[what]);
}

static vf_hdf5_stream new_table(const vf_vtk_set *set, const char *folder, const char *name,
                                vf_type type, int width)
{
    vf_hdf5_stream table = {.group = set->group, .type = type, .width = width};
    (void)snprintf(table.name, sizeof table.name, "%s%s", folder, name);
    return table;
}

/* A row for each partition. */
static vf_status write_sizes(const vf_vtk_set *set, const char *folder, const char *name, int what)
{
    vf_hdf5_stream table = new_table(set, folder, name, VF_INT64, 1);
    vf_status status = VF_OK;
    for (int64_t i = 0; status == VF_OK && i < set->step_count; i++)
        if (!is_empty(&set->steps[i]))
            status = vf_stream_append(&table, &(int64_t){count_of(&set->steps[i], what)}, 1);
    if (status == VF_OK && has_empty_step(set))
        status = vf_stream_append(&table, &(int64_t){0}, 1);
    return vf_stream_close(&table, status);
}

/* A row for each step. If it has a column for each topology, only the set's own counts anything. */
static vf_status write_starts(const vf_vtk_set *set, const char *name, int what, int width)
{
    vf_hdf5_stream table = new_table(set, "Steps/", name, VF_INT64, width);
    vf_status status = VF_OK;
    int64_t total = 0, before = 0, row[TOPOLOGIES] = {0};
    for (int64_t i = 0; i < set->step_count; i++)
        total += count_of(&set->steps[i], what);
    for (int64_t i = 0; status == VF_OK && i < set->step_count; i++) {
        row[width == 1 ? 0 : set->shape] = is_empty(&set->steps[i]) ? total : before;
        before += count_of(&set->steps[i], what);
        status = vf_stream_append(&table, row, 1);
    }
    return vf_stream_close(&table, status);
}

static vf_status write_unused_topology(const vf_vtk_set *set, const char *folder)
{
    vf_hdf5_stream indices = new_table(set, folder, "Connectivity", VF_INT32, 1);
    vf_hdf5_stream offsets = new_table(set, folder, "Offsets", VF_INT32, 1);
    vf_status status = vf_stream_close(&indices, VF_OK);
    int64_t partitions = has_empty_step(set);
    for (int64_t i = 0; i < set->step_count; i++)
        partitions += !is_empty(&set->steps[i]);
    for (int64_t i = 0; status == VF_OK && i < partitions; i++)
        status = vf_stream_append(&offsets, &(int32_t){0}, 1);
    TRY(vf_stream_close(&offsets, status));
    TRY(write_sizes(set, folder, "NumberOfCells", NO_COUNT));
    return write_sizes(set, folder, "NumberOfConnectivityIds", NO_COUNT);
}

static vf_status write_partitions(vf_vtk_set *set)
{
    const char *folder = vf_vtk_cell_folder(set->shape);
    if (has_empty_step(set))
        TRY(vf_vtk_start_partition(set));
    TRY(write_sizes(set, "", "NumberOfPoints", VF_VTK_POINTS));
    TRY(write_sizes(set, folder, "NumberOfCells", VF_VTK_CELLS));
    TRY(write_sizes(set, folder, "NumberOfConnectivityIds", VF_VTK_INDICES));
    if (set->shape == VF_VTK_POLYHEDRA) {
        TRY(write_sizes(set, "", "NumberOfFaces", VF_VTK_FACES));
        TRY(write_sizes(set, "", "NumberOfPolyhedronToFaceIds", VF_VTK_FACES));
        return write_sizes(set, "", "NumberOfFaceConnectivityIds", VF_VTK_CORNERS);
    }
    for (int i = 0; i < TOPOLOGIES; i++)
        if (i != (int)set->shape)
            TRY(write_unused_topology(set, topologies[i]));
    return VF_OK;
}

static vf_status write_times(const vf_vtk_set *set)
{
    vf_hdf5_stream times = new_table(set, "Steps/", "Values", VF_FLOAT64, 1);
    vf_hdf5_stream parts = new_table(set, "Steps/", "NumberOfParts", VF_INT64, 1);
    vf_status status = VF_OK;
    for (int64_t i = 0; status == VF_OK && i < set->step_count; i++) {
        status = vf_stream_append(&times, &set->steps[i].time, 1);
        if (status == VF_OK)
            status = vf_stream_append(&parts, &(int64_t){1}, 1);
    }
    TRY(vf_stream_close(&parts, vf_stream_close(&times, status)));
    const hid_t steps = H5Gopen2(set->group, "Steps", H5P_DEFAULT);
    status = vf_vtk_write_integers(steps, "NSteps", &set->step_count, 0);
    vf_hdf5_release(steps);
    return status;
}

vf_status vf_vtk_write_steps(vf_vtk_set *set, bool timed)
{
    TRY(write_partitions(set));
    if (!timed)
        return VF_OK;
    const int width = set->shape == VF_VTK_POLYHEDRA ? 1 : TOPOLOGIES;
    TRY(write_times(set));
    TRY(write_starts(set, "PartOffsets", PARTITIONS, 1));
    TRY(write_starts(set, "PointOffsets", VF_VTK_POINTS, 1));
    TRY(write_starts(set, "CellOffsets", VF_VTK_CELLS, width));
    TRY(write_starts(set, "ConnectivityIdOffsets", VF_VTK_INDICES, width));
    for (int i = 0; i < set->array_count; i++) {
        const bool of_cells = set->of_cells[i];
        char name[VF_STREAM_NAME_BYTES];
        (void)snprintf(name, sizeof name, "%sDataOffsets%s", of_cells ? "Cell" : "Point",
                       strchr(set->streams[VF_VTK_ARRAY_STREAMS + i].name, '/'));
        TRY(write_starts(set, name, of_cells ? VF_VTK_CELLS : VF_VTK_POINTS, 1));
    }
    if (set->shape != VF_VTK_POLYHEDRA)
        return VF_OK;
    TRY(write_starts(set, "PolyhedronToFaceIdOffsets", VF_VTK_FACES, 1));
    TRY(write_starts(set, "FaceOffsetsOffsets", VF_VTK_FACES, 1));
    return write_starts(set, "FaceConnectivityOffsets", VF_VTK_CORNERS, 1);
}
