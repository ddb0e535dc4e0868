/* What every statistic works with: the run, the request, memory and the way out for rows.
 * In this folder lengths are in the units of the input, and names that are not public begin vfs_.
 */
#ifndef VF_STATS_JOB_H
#define VF_STATS_JOB_H

#include "io/run_reader.h"
#include "io/source.h"
#include "io/try.h"
#include "stats/box.h"
#include "stats/stats.h"

#include <inttypes.h>

typedef struct vfs_allocation vfs_allocation;

struct vf_stats_job {
    const char *name;
    vf_stats_request request;
    const vf_stats_sink *sink;
    vf_status status; /* the first failure of a call that returns none */
    vfs_allocation *allocations;

    const vf_run *run;
    int dim;
    bool points;
    double spacing[3], origin[3];
    double sites[3], site_volume, fluid_fraction; /* of a field */
    vfs_frame_box field_box;                      /* without shear */
    bool walls[3];                                /* of a field: its ends are real walls */
    bool has_edges;                               /* other ends, at which droplets are cut */
    const char *length_unit, *time_unit;
    int64_t stored_first; /* the run's first frame, which in a part is not 0 */
    int64_t first, end;   /* the chosen frames */
    int64_t first_step;   /* the first of them that has a frame before it */

    int column_count, filled;
    vf_stats_column columns[VF_STATS_COLUMNS];
    vf_stats_value values[VF_STATS_COLUMNS];
};

vf_status vfs_start_job(vf_stats_job *job);
void vfs_release_memory(vf_stats_job *job);

/** Fails unless the chosen frames hold a step from one frame to the next. */
vf_status vfs_need_steps(const vf_stats_job *job);
vf_status vfs_refuse_one_frame(const vf_stats_job *job);

/** Gives an option its default if it is unset, and checks it. */
vf_status vfs_settle(const char *option, int64_t *value, int64_t usual, int64_t least,
                     int64_t most);
vf_status vfs_settle_axis(const vf_stats_job *job, const char *option, int *axis, int usual);

void vfs_note(const vf_stats_job *job, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Adds a word to a list in a message, as far as there is room. */
void vfs_list_word(char *list, size_t capacity, const char *word);

/* ---- Memory. The job owns it, so nothing else frees. ---- */

/** Makes an array, NULL at first, hold `count` items. Old ones are kept and new ones are zero. */
#define VFS_ROOM(job, array, count) vfs_make_room(job, &(array), count, sizeof *(array))
vf_status vfs_make_room(vf_stats_job *job, void *array_address, int64_t count, size_t size);

/* ---- Rows ---- */

/** In a name, * makes a column for each axis, # is the request's axis and A is area or volume. In a
 *  unit, L, A and T are those of length, area or volume, and time, and C is what is counted. */
typedef struct {
    const char *name, *unit;
    vf_stats_type type;
} vfs_heading;

#define VFS_WHOLE(name)                                                                            \
    {                                                                                              \
        name, "", VF_STATS_WHOLE                                                                   \
    }
#define VFS_REAL(name, unit)                                                                       \
    {                                                                                              \
        name, unit, VF_STATS_REAL                                                                  \
    }

/** The unit of a column of droplets as it is stored, or "" if it has none or it is not known. */
const char *vfs_stored_unit(const vf_stats_job *job, const char *column);

/** Takes a list that ends with a NULL name. */
void vfs_add_columns(vf_stats_job *job, const vfs_heading *headings);
/** Adds the last columns, and tells the sink of all. */
vf_status vfs_begin_rows(vf_stats_job *job, const vfs_heading *headings);

static inline void vfs_out_real(vf_stats_job *job, double value)
{
    job->values[job->filled++].real = value;
}

static inline void vfs_out_whole(vf_stats_job *job, int64_t value)
{
    job->values[job->filled++].whole = value;
}

static inline void vfs_out_word(vf_stats_job *job, const char *word)
{
    job->values[job->filled++].word = word;
}

static inline void vfs_out_vector(vf_stats_job *job, const double vector[3])
{
    for (int k = 0; k < 3 && k < job->dim; k++)
        vfs_out_real(job, vector[k]);
}

static inline vf_status vfs_end_row(vf_stats_job *job)
{
    job->filled = 0;
    return job->sink->row(job->sink->state, job->values);
}

/* ---- The statistics ---- */

vf_status vf_stats_rate(vf_stats_job *job);
vf_status vf_stats_gamma(vf_stats_job *job);
vf_status vf_stats_map(vf_stats_job *job);
vf_status vf_stats_velocity(vf_stats_job *job);
vf_status vf_stats_slip(vf_stats_job *job);
vf_status vf_stats_displacement(vf_stats_job *job);
vf_status vf_stats_msd(vf_stats_job *job);
vf_status vf_stats_size(vf_stats_job *job);
vf_status vf_stats_neighbours(vf_stats_job *job);
vf_status vf_stats_texture(vf_stats_job *job);
vf_status vf_stats_orientation(vf_stats_job *job);
vf_status vf_stats_avalanches(vf_stats_job *job);
vf_status vf_stats_lifetimes(vf_stats_job *job);
vf_status vf_stats_swaps(vf_stats_job *job);
vf_status vf_stats_around(vf_stats_job *job);

#endif
