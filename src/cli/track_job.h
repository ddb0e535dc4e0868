/* The state of the command `track`, and the steps that it is made of. Every call is collective. */
#ifndef VF_CLI_TRACK_JOB_H
#define VF_CLI_TRACK_JOB_H

#include "cli/feed.h"
#include "cli/tally.h"
#include "cli/watch.h"
#include "io/run_stamps.h"
#include "io/run_writer.h"

#include <math.h>

typedef struct {
    const cli_arguments *arguments;
    const vf_exchange *exchange;
    const char *output;
    vf_run_mode mode;
    int64_t every;
    double part_seconds;
    bool follows;
    vf_context_config context_config;

    /* The ranks that work on one frame, which are all unless the job is split in time. The feed is
     * opened on all, so that they share its survey of the files, and started on a group. */
    vf_exchange group;
    int group_size;            /* 0 until it is chosen */
    vf_exchange *own_exchange; /* that `group` is a copy of, or NULL */

    vf_run_header header;
    vf_run_writer *writer;
    vf_context *context;
    cli_arguments inputs; /* the arguments, with the files that the feed was opened on */
    cli_feed *feed;
    vf_tracker *tracker;
    int64_t tracked; /* the frames up to its latest one; 0 if it is new */
    cli_tally tally;
    bool caught_up;     /* the run has every frame of the feed, and has been checked against it */
    const char *signal; /* that has asked for a stop, or NULL */

    /* With --follow. */
    cli_watch watch;
    const char **paths;            /* the operands of `inputs` */
    vf_run_saved before_last_file; /* what was on disk when the last file was taken */
} track_job;

/** The latest frame, and this rank's rows of it. It points into itself and into the tracker. */
typedef struct {
    vf_frame frame;
    double time;
    vf_column counts[VF_RUN_COLUMNS];
    vf_table tables[VF_TABLES];
    vf_run_rows rows[VF_RUN_TABLES];
} track_frame;

/** The frames of the feed that --every takes. */
static inline int64_t track_frame_count(const track_job *job)
{
    return (job->feed->frames + job->every - 1) / job->every;
}

static inline int track_groups(const track_job *job)
{
    return job->exchange->size / job->group.size;
}

static inline int track_own_group(const track_job *job)
{
    return job->exchange->rank / job->group.size;
}

/** The longest that groups work apart, and so take to learn of a signal or a failure. */
static inline double track_round_seconds(const track_job *job)
{
    return fmin(job->part_seconds, 4);
}

/* ---- track_split.c ---- */

vf_status track_parse_split(track_job *job);

/** Divides the ranks as the options say, or as suits the open feed. */
vf_status track_form_groups(track_job *job);
void track_end_groups(track_job *job);

/* ---- track_rounds.c ---- */

/** What track_new_frames does with several groups. */
vf_status track_in_rounds(track_job *job);

/* ---- track_frames.c ---- */

/** Opens the feed on these files, which are borrowed. */
vf_status track_open_feed(track_job *job, const char **paths, int count);

/** Makes the tracker and the header, and goes on from the saved frames if there are any. */
vf_status track_start(track_job *job);

/** Adds a file to the open feed. */
vf_status track_extend(track_job *job, const char *path);

/** Runs the run's frame number `index` through the tracker. Collective in a group. */
vf_status track_step(track_job *job, int64_t index, track_frame *step);

/** The same for a frame that the run lacks. The first is also looked over for wrong options. */
vf_status track_step_anew(track_job *job, int64_t index, track_frame *step);

/** Puts a frame's number before the message of a failure, and returns `status`. Not collective. */
vf_status track_blame_frame(int64_t index, vf_status status);

/** Writes the frames of the feed that the run lacks, unless a signal comes first. */
vf_status track_new_frames(track_job *job);

/** Ends the feed and tracker, if there are any, and returns `status`. The header borrows from the
 *  feed, so the writer must hold no frames. */
vf_status track_close_feed(track_job *job, vf_status status);

/* ---- track_inputs.c: not collective ---- */

/** On rank 0, the stamps of the files that options name. */
vf_input_stamps track_stamp_options(const track_job *job);

/** Stamps the files of frame `index`, unless the frame before has the same ones. Returns whether
 *  it did. */
bool track_stamp_files(const track_job *job, int64_t index, vf_file_stamp *stamp);

/** On rank 0, does that and adds them to the stamps. */
bool track_stamp_frame(const track_job *job, int64_t index, vf_input_stamps *stamps);

/* ---- track_resume.c ---- */

/** Checks the settings and inputs against the saved frames, and brings the new tracker to their
 *  end, unless a signal comes first. */
vf_status track_resume(track_job *job);

/* ---- track_follow.c ---- */

/** Tracks files as they appear, until a signal or the idle time. */
vf_status track_follow(track_job *job);

#endif
