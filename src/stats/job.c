/* Reads what a run says of itself, and settles the frames, units and options of a statistic. */
#include "stats/job.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SETTING_BYTES = 32, MAX_UNIT_BYTES = 24, NOTE_BYTES = 512 };

static const char *setting_text(hid_t settings, const char *name, char text[SETTING_BYTES])
{
    return vf_hdf5_text(settings, name, text, SETTING_BYTES) ? text : "";
}

static bool read_field(vf_stats_job *job, hid_t settings)
{
    char text[SETTING_BYTES];
    double fluid_sites = 0;
    vfs_frame_box *box = &job->field_box;
    if (!vf_hdf5_numbers(settings, "size", job->dim, job->sites) ||
        !vf_hdf5_numbers(settings, "fluid_sites", 1, &fluid_sites))
        return false;
    job->fluid_fraction = fluid_sites;
    for (int k = 0; k < job->dim; k++) {
        const bool periodic = strchr(setting_text(settings, "periodic", text), 'x' + k);
        job->walls[k] = strchr(setting_text(settings, "walls", text), 'x' + k);
        job->has_edges |= !periodic && !job->walls[k];
        box->axis[k] = periodic ? VF_AXIS_PERIODIC : VF_AXIS_WALLED;
        box->low[k] = job->origin[k] - (periodic ? 0 : job->spacing[k] / 2);
        box->length[k] = job->sites[k] * job->spacing[k];
        job->site_volume *= job->spacing[k];
        if (!(job->sites[k] >= 1))
            return false;
    }
    job->fluid_fraction /= job->sites[0] * job->sites[1] * (job->dim == 3 ? job->sites[2] : 1);
    return true;
}

/* A run knows no names of units, but it knows when they are mere counts. */
static void name_units(vf_stats_job *job, hid_t settings)
{
    char text[SETTING_BYTES];
    double dt = 1;
    (void)vf_hdf5_numbers(settings, "dt", 1, &dt);
    const char *from = dt != 1 ? "" : setting_text(settings, "time_from", text);
    job->time_unit = strcmp(from, "position") == 0 ? "frame"
                     : strcmp(from, "name") == 0   ? "file_number"
                                                   : "time";
    bool in_sites = !job->points;
    for (int k = 0; k < job->dim; k++)
        in_sites &= job->spacing[k] == 1;
    job->length_unit = in_sites ? "site" : "length";
}

static vf_status read_header(vf_stats_job *job)
{
    const hid_t file = job->run->file, settings = H5Gopen2(file, "settings", H5P_DEFAULT);
    char text[SETTING_BYTES];
    double dim = 0;
    bool sound = settings >= 0 && vf_hdf5_numbers(file, "dim", 1, &dim) && (dim == 2 || dim == 3);
    job->dim = dim == 3 ? 3 : 2;
    job->site_volume = job->fluid_fraction = 1;
    sound = sound && vf_hdf5_numbers(file, "spacing", job->dim, job->spacing) &&
            vf_hdf5_numbers(file, "origin", job->dim, job->origin);
    if (sound) {
        job->points = strcmp(setting_text(settings, "input_kind", text), "points") == 0;
        sound = job->points || read_field(job, settings);
        name_units(job, settings);
    }
    vf_hdf5_release(settings);
    return sound ? VF_OK : vf_fail(VF_ERROR_INPUT, "%s: its settings are damaged", job->run->path);
}

/* A unit goes into a header as it is, so it may hold nothing that ends a cell or a line. */
static vf_status take_unit(const char *option, const char *given, const char **unit)
{
    if (!given)
        return VF_OK;
    bool plain = *given && strlen(given) <= MAX_UNIT_BYTES && !strpbrk(given, ",;\"[]");
    for (const char *letter = given; *letter; letter++)
        plain &= (unsigned char)*letter >= ' ';
    *unit = given;
    return plain ? VF_OK
                 : vf_fail(VF_ERROR_INPUT,
                           "--%s takes a name such as um or s: up to %d bytes on one line, with "
                           "none of , ; \" [ ]",
                           option, MAX_UNIT_BYTES);
}

static vf_status choose_frames(vf_stats_job *job)
{
    const vf_run_table *frames = &job->run->tables[0];
    int32_t first = 0;
    if (frames->rows == 0 || frames->columns[0].type != VF_INT32)
        return vf_fail(VF_ERROR_INPUT, "%s holds no frames", job->run->path);
    TRY(vf_run_read(job->run, 0, 0, 0, 1, &first));
    const int64_t end = first + frames->rows;
    job->stored_first = first;
    job->first = vf_most(job->request.first_frame, first);
    job->end = vf_least(job->request.end_frame, end);
    job->first_step = vf_most(job->first, job->stored_first + 1);
    if (job->first < job->end)
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT,
                   "the range of frames is empty; %s holds frames %d to %" PRId64
                   ", which is --frames %d:%" PRId64 ", since the end is excluded",
                   job->run->path, first, end - 1, first, end);
}

vf_status vfs_start_job(vf_stats_job *job)
{
    const double span = job->request.range[1] - job->request.range[0];
    if (job->request.has_range && !isnormal(fmax(span, 0)))
        return vf_fail(VF_ERROR_INPUT, "--range takes LOW:HIGH, with LOW below HIGH");
    TRY(read_header(job));
    TRY(take_unit("length-unit", job->request.length_unit, &job->length_unit));
    TRY(take_unit("time-unit", job->request.time_unit, &job->time_unit));
    return choose_frames(job);
}

vf_status vfs_refuse_one_frame(const vf_stats_job *job)
{
    return vf_fail(VF_ERROR_INPUT,
                   "%s compares frames, but only frame %" PRId64 " is there to use, of the run's "
                   "%" PRId64 "; size, neighbours and texture work on one frame",
                   job->name, job->first, job->run->tables[0].rows);
}

vf_status vfs_need_steps(const vf_stats_job *job)
{
    return job->first_step < job->end ? VF_OK : vfs_refuse_one_frame(job);
}

vf_status vfs_settle(const char *option, int64_t *value, int64_t usual, int64_t least, int64_t most)
{
    if (*value == VF_STATS_UNSET)
        *value = usual;
    if (*value >= least && *value <= most)
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT,
                   "--%s takes a whole number from %" PRId64 " to %" PRId64 " here, not %" PRId64,
                   option, least, most, *value);
}

vf_status vfs_settle_axis(const vf_stats_job *job, const char *option, int *axis, int usual)
{
    if (*axis == VF_STATS_UNSET)
        *axis = usual;
    if (*axis >= 0 && *axis < job->dim)
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT, "the run is %dD, so --%s takes %s", job->dim, option,
                   job->dim == 2 ? "x or y" : "x, y or z");
}

void vfs_note(const vf_stats_job *job, const char *format, ...)
{
    char text[NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (job->sink->note)
        job->sink->note(job->sink->state, text);
}

void vfs_list_word(char *list, size_t capacity, const char *word)
{
    const size_t length = strlen(list);
    (void)snprintf(list + length, capacity - length, "%s%s", length ? ", " : "", word);
}
