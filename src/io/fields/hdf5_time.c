/* Finds what an HDF5 file says about time: whether the first axis is time, and its values. */
#include "io/fields/hdf5_source.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TIMES = 1 << 24 };

static const char *const time_names[] = {"time", "times", "Time",     "t",
                                         "step", "steps", "timestep", "frame"};
enum { TIME_NAMES = sizeof time_names / sizeof *time_names };

static bool read_dataset(hid_t group, const char *name, int64_t count, double *values)
{
    if (H5Lexists(group, name, H5P_DEFAULT) <= 0)
        return false;
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    const bool found =
        H5Sget_simple_extent_ndims(space) <= 1 && H5Sget_simple_extent_npoints(space) == count &&
        H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    vf_hdf5_release(space);
    vf_hdf5_release(dataset);
    return found;
}

/* Looks for `count` times on the dataset, then in and on its group, and last at the root. */
static bool read_times(const vf_hdf5_dataset *input, hid_t group, int64_t count, double *times)
{
    bool found = false;
    for (const char *const *name = time_names; !found && name < time_names + TIME_NAMES; name++)
        found = vf_hdf5_numbers(input->dataset, *name, count, times) ||
                read_dataset(group, *name, count, times) ||
                vf_hdf5_numbers(group, *name, count, times) ||
                read_dataset(input->file, *name, count, times) ||
                vf_hdf5_numbers(input->file, *name, count, times);
    for (int64_t i = 0; found && i < count; i++)
        found = isfinite(times[i]);
    return found;
}

/* What the attribute `dim` or the label of the first axis says, or 0. */
static int stated_dim(const vf_hdf5_dataset *input)
{
    double dim = 0;
    if (vf_hdf5_numbers(input->dataset, "dim", 1, &dim) && (dim == 2 || dim == 3))
        return (int)dim;
    char label[VF_NAME_BYTES] = "";
    vf_hdf5_text(input->dataset, "DIMENSION_LABELS", label, sizeof label);
    for (int i = 0; i < TIME_NAMES; i++)
        if (strcasecmp(label, time_names[i]) == 0)
            return 2;
    return strcasecmp(label, "z") == 0 ? 3 : 0;
}

static hid_t open_group_of(hid_t file, const char *name)
{
    char parent[VF_NAME_BYTES + 1];
    (void)snprintf(parent, sizeof parent, "/%.*s", (int)(basename(name) - name), name);
    return H5Gopen2(file, parent, H5P_DEFAULT);
}

bool vf_hdf5_time_of(hid_t file, const char *name, double *time)
{
    const vf_hdf5_dataset input = {.file = file, .dataset = H5Dopen2(file, name, H5P_DEFAULT)};
    const hid_t group = open_group_of(file, name);
    const bool found = read_times(&input, group, 1, time);
    vf_hdf5_release(group);
    vf_hdf5_release(input.dataset);
    return found;
}

vf_status vf_hdf5_find_time(vf_source *source, const vf_hdf5_dataset *input)
{
    const int64_t layers = source->shape[0];
    if (source->axes > 2 && layers <= MAX_TIMES) {
        source->times = malloc((size_t)layers * sizeof *source->times);
        if (!source->times)
            return vf_out_of_memory();
    }
    const hid_t group = open_group_of(input->file, source->array);
    source->has_time = read_times(input, group, 1, &source->time);
    if (source->times && !read_times(input, group, layers, source->times)) {
        free(source->times);
        source->times = NULL;
    }
    vf_hdf5_release(group);

    if (source->axes == 3)
        source->dim = stated_dim(input);
    if (source->axes == 3 && !source->dim && source->times && layers > 1)
        source->dim = 2;
    return VF_OK;
}
