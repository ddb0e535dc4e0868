/* Reads the group `fluid` of a run. */
#include "stats/fluid.h"

#include "io/recut.h"
#include "stats/bins.h"

static bool is_recorded(const vf_stats_job *job, const char *name)
{
    return job->fluid_fraction < 1 && H5Lexists(job->run->file, "fluid", H5P_DEFAULT) > 0 &&
           H5Lexists(job->run->file, name, H5P_DEFAULT) > 0;
}

/* Gives its shape, x first, and its values after `lead` zeros. */
static vf_status read_array(vf_stats_job *job, const char *name, int axes, int64_t most, int lead,
                            int64_t *shape, double **values)
{
    const hid_t dataset = H5Dopen2(job->run->file, name, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset);
    hsize_t sizes[H5S_MAX_RANK];
    bool sound = H5Sget_simple_extent_dims(space, sizes, NULL) == axes;
    int64_t count = 1;
    for (int k = 0; sound && k < axes; k++) {
        shape[k] = (int64_t)sizes[axes - 1 - k];
        sound = shape[k] > 0 && shape[k] <= most / count;
        count *= sound ? shape[k] : 1;
    }
    const vf_status status = sound ? VFS_ROOM(job, *values, lead + count) : VF_OK;
    sound = sound && status == VF_OK &&
            H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, *values + lead) >= 0;
    vf_hdf5_release(space);
    vf_hdf5_release(dataset);
    TRY(status);
    return sound ? VF_OK : vf_fail(VF_ERROR_INPUT, "%s: '%s' is damaged", job->run->path, name);
}

vf_status vfs_read_fluid_layers(vf_stats_job *job, int axis, double **before)
{
    static const char *const names[] = {"fluid/x", "fluid/y", "fluid/z"};
    const int64_t layers = (int64_t)job->sites[axis];
    int64_t found = 0;
    if (!is_recorded(job, names[axis]))
        return VF_OK;
    TRY(read_array(job, names[axis], 1, layers, 1, &found, before));
    if (found != layers)
        return vf_fail(VF_ERROR_INPUT, "%s: '%s' is damaged", job->run->path, names[axis]);
    for (int64_t layer = 0; layer < layers; layer++)
        (*before)[layer + 1] += (*before)[layer];
    return VF_OK;
}

/* Replaces the values by their means over `bins` parts of one axis. */
static vf_status recut_axis(vf_stats_job *job, int axis, int64_t bins, int64_t shape[3],
                            double **values)
{
    const vf_recut cut = {.from = shape[axis], .to = bins};
    int64_t inner = 1, outer = 1;
    for (int k = 0; k < 3; k++) {
        inner *= k < axis ? shape[k] : 1;
        outer *= k > axis ? shape[k] : 1;
    }
    double *means = NULL;
    TRY(VFS_ROOM(job, means, outer * bins * inner));
    for (int64_t line = 0; line < outer * cut.from; line++) {
        const int64_t old = line % cut.from, first = line / cut.from * bins;
        for (int64_t bin = vf_recut_first(&cut, old); vf_recut_overlap(&cut, old, bin) > 0; bin++)
            for (int64_t i = 0; i < inner; i++)
                means[(first + bin) * inner + i] +=
                    (double)vf_recut_overlap(&cut, old, bin) * (*values)[line * inner + i];
    }
    for (int64_t i = 0; i < outer * bins * inner; i++)
        means[i] /= (double)(2 * cut.from);
    shape[axis] = bins;
    *values = means;
    return VF_OK;
}

static void note_coarseness(const vf_stats_job *job, int axis, int64_t cells, int64_t bins)
{
    const bool periodic = job->field_box.axis[axis] == VF_AXIS_PERIODIC;
    if (cells % bins != 0 && (double)cells < job->sites[axis] * (periodic ? 2 : 1))
        vfs_note(job,
                 "fluid areas are interpolated along %c; they are exact if the number of bins "
                 "divides %" PRId64,
                 'x' + axis, cells);
}

vf_status vfs_read_fluid_shares(vf_stats_job *job, const int64_t bins[3], double **shares)
{
    int64_t shape[3] = {1, 1, 1};
    if (!is_recorded(job, "fluid/share"))
        return VF_OK;
    TRY(read_array(job, "fluid/share", job->dim, VFS_MOST_BINS, 0, shape, shares));
    for (int k = 0; k < 3; k++)
        note_coarseness(job, k, shape[k], bins[k]);
    /* Axes that shrink go first, so that nothing in between is larger than both ends. */
    for (int grows = 0; grows < 2; grows++)
        for (int k = 0; k < 3; k++)
            if (grows ? bins[k] > shape[k] : bins[k] < shape[k])
                TRY(recut_axis(job, k, bins[k], shape, shares));
    return VF_OK;
}

void vfs_warn_of_solids(const vf_stats_job *job)
{
    if (job->fluid_fraction < 1)
        vfs_note(job, "warning: the run does not say where its mask is solid, so areas include the "
                      "solid; track it again to have fluid areas");
}
