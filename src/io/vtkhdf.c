/* A VTKHDF file: its root, its blocks and their attributes. */
#include "io/try.h"
#include "io/vtkhdf_set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SETS = 16 };

struct vf_vtk_file {
    const char *shown;
    hid_t file, root, assembly;
    int set_count;
    vf_vtk_set *sets[MAX_SETS];
};

static vf_status write_attribute(hid_t group, const char *name, hid_t type, int count,
                                 const void *values)
{
    const hid_t space =
        count ? H5Screate_simple(1, &(hsize_t){count}, NULL) : H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(group, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = attribute >= 0 && H5Awrite(attribute, type, values) >= 0;
    vf_hdf5_release(attribute);
    vf_hdf5_release(space);
    return written ? VF_OK : vf_hdf5_fail(VF_ERROR_IO, name);
}

vf_status vf_vtk_write_integers(hid_t group, const char *name, const int64_t *values, int count)
{
    return write_attribute(group, name, H5T_NATIVE_INT64, count, values);
}

/* Readers want ASCII with no closing zero. */
static vf_status write_word(hid_t group, const char *name, const char *word)
{
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, strlen(word));
    H5Tset_strpad(text, H5T_STR_NULLPAD);
    const vf_status status = write_attribute(group, name, text, 0, word);
    vf_hdf5_release(text);
    return status;
}

static vf_status write_kind(hid_t group, const char *kind, int minor_version)
{
    TRY(write_word(group, "Type", kind));
    return vf_vtk_write_integers(group, "Version", (const int64_t[]){2, minor_version}, 2);
}

/* Readers list the blocks in the order of their making. */
static vf_status make_group(hid_t parent, const char *name, hid_t *group)
{
    const hid_t options = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_link_creation_order(options, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    H5Pset_obj_track_times(options, 0);
    *group = H5Gcreate2(parent, name, H5P_DEFAULT, options, H5P_DEFAULT);
    vf_hdf5_release(options);
    return *group < 0 ? vf_hdf5_fail(VF_ERROR_IO, name) : VF_OK;
}

static vf_status blame(const vf_vtk_file *file, vf_status status)
{
    return status == VF_OK
               ? VF_OK
               : vf_fail(status, "cannot write %s: %s", file->shown, vf_error_message());
}

vf_status vf_vtk_create(const char *path, const char *shown, vf_vtk_file **file)
{
    vf_vtk_file *made = *file = calloc(1, sizeof *made);
    if (!made)
        return vf_out_of_memory();
    made->shown = shown;
    vf_hdf5_prepare();
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_sec2(access); /* whose handle is a descriptor */
    made->file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    vf_hdf5_release(access);
    return blame(made, made->file < 0 ? vf_hdf5_fail(VF_ERROR_IO, "HDF5")
                                      : make_group(made->file, "VTKHDF", &made->root));
}

static vf_status make_block(vf_vtk_file *file, const char *name, hid_t *group)
{
    char path[VF_STREAM_NAME_BYTES];
    (void)snprintf(path, sizeof path, "/VTKHDF/%s", name);
    if (!file->assembly)
        TRY(make_group(file->root, "Assembly", &file->assembly));
    TRY(make_group(file->root, name, group));
    if (H5Lcreate_soft(path, file->assembly, name, H5P_DEFAULT, H5P_DEFAULT) < 0)
        return vf_hdf5_fail(VF_ERROR_IO, name);
    return VF_OK;
}

vf_status vf_vtk_add_set(vf_vtk_file *file, const char *name, vf_vtk_shape shape, vf_vtk_set **set)
{
    if (file->set_count == MAX_SETS)
        return vf_fail(VF_ERROR_INPUT, "%s takes at most %d blocks", file->shown, MAX_SETS);
    vf_vtk_set *made = *set = calloc(1, sizeof *made);
    if (!made)
        return vf_out_of_memory();
    file->sets[file->set_count++] = made;
    made->shown = file->shown;
    made->shape = shape;
    void *descriptor = NULL;
    made->descriptor =
        H5Fget_vfd_handle(file->file, H5P_DEFAULT, &descriptor) >= 0 ? *(int *)descriptor : -1;
    if (name)
        TRY(blame(file, make_block(file, name, &made->group)));
    else
        H5Iinc_ref(made->group = file->root);
    vf_vtk_start_set(made);
    return VF_OK;
}

/* The lowest version of the format that has the shape. */
static int minor_version(const vf_vtk_set *set)
{
    return set->shape == VF_VTK_POLYHEDRA ? 5 : 0;
}

static vf_status finish_set(vf_vtk_set *set)
{
    const bool timed = set->step_count > 0;
    if (!timed)
        TRY(vf_vtk_end_step(set, 0));
    TRY(vf_vtk_write_steps(set, timed));
    return write_kind(set->group, set->shape == VF_VTK_POLYHEDRA ? "UnstructuredGrid" : "PolyData",
                      minor_version(set));
}

/* VTK 9.6.2 shows one step of a collection at all times unless its root has a group Steps, while
 * 9.4 takes every group there for a block, and crashes if it is none. So one block is both. */
static vf_status give_root_steps(hid_t root, const vf_vtk_set *set)
{
    if (H5Lcreate_hard(set->group, "Steps/Values", set->group, "Values", H5P_DEFAULT, H5P_DEFAULT) <
            0 ||
        H5Lcreate_hard(set->group, ".", root, "Steps", H5P_DEFAULT, H5P_DEFAULT) < 0)
        return vf_hdf5_fail(VF_ERROR_IO, "Steps");
    return vf_vtk_write_integers(set->group, "NSteps", &set->step_count, 0);
}

static vf_status finish_collection(const vf_vtk_file *file)
{
    int version = 1; /* the first with blocks */
    for (int i = 0; i < file->set_count; i++)
        version = minor_version(file->sets[i]) > version ? minor_version(file->sets[i]) : version;
    if (H5Lexists(file->sets[0]->group, "Steps", H5P_DEFAULT) > 0)
        TRY(give_root_steps(file->root, file->sets[0]));
    return write_kind(file->root, "MultiBlockDataSet", version);
}

/* Without this a surface is shaded flat. */
static vf_status activate_normals(const vf_vtk_set *set)
{
    for (int i = VF_VTK_ARRAY_STREAMS; vf_vtk_has_stream(set, i); i++)
        if (strcmp(set->streams[i].name, "PointData/Normals") == 0) {
            const hid_t array = H5Dopen2(set->group, set->streams[i].name, H5P_DEFAULT);
            const vf_status status = write_word(array, "Attribute", "Normals");
            vf_hdf5_release(array);
            return status;
        }
    return VF_OK;
}

static vf_status close_set(vf_vtk_set *set, vf_status status)
{
    for (int i = 0; i < VF_VTK_ARRAY_STREAMS + set->array_count; i++)
        if (vf_vtk_has_stream(set, i))
            status = vf_stream_close(&set->streams[i], status);
    if (status == VF_OK)
        status = activate_normals(set);
    vf_hdf5_release(set->group);
    free(set->steps);
    free(set);
    return status;
}

vf_status vf_vtk_close(vf_vtk_file *file, vf_status status)
{
    if (!file)
        return status;
    const bool had_failed = status != VF_OK;
    for (int i = 0; status == VF_OK && i < file->set_count; i++)
        status = finish_set(file->sets[i]);
    if (status == VF_OK && file->assembly)
        status = finish_collection(file);
    for (int i = 0; i < file->set_count; i++)
        status = close_set(file->sets[i], status);
    vf_hdf5_release(file->assembly);
    vf_hdf5_release(file->root);
    if (file->file > 0 && H5Fclose(file->file) < 0 && status == VF_OK)
        status = vf_hdf5_fail(VF_ERROR_IO, "HDF5");
    if (!had_failed)
        status = blame(file, status);
    free(file);
    return status;
}
