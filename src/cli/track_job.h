/* The state of the command `track`, and the steps that it is made of. Every call is collective. */
#ifndef VF_CLI_TRACK_JOB_H
#define VF_CLI_TRACK_JOB_H

#include "cli/feed.h"
#include "cli/tally.h"
#include "cli/watch.h"
#include "io/run_stamps.h"
#include "io/run_writer.h"

typedef struct {
    const cli_arguments *arguments;
    const vf_exchange *exchange;
    const char *output;
    vf_run_mode mode;
    int64_t every;
    double part_seconds;
    bool follows;
    vf_context_config context_config;

    vf_run_header header;
    vf_run_writer *writer;
    vf_context *context;
    cli_arguments inputs; /* the arguments, with the files that the feed was opened on */
    cli_feed *feed;
    vf_tracker *tracker;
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

/* ---- track_frames.c ---- */

/** Opens the feed on these files, which are borrowed. */
vf_status track_open_feed(track_job *job, const char **paths, int count);

/** Makes the tracker and the header, and goes on from the saved frames if there are any. */
vf_status track_start(track_job *job);

/** Adds a file to the open feed. */
vf_status track_extend(track_job *job, const char *path);

/** Runs the run's frame number `index` through the tracker. */
vf_status track_step(track_job *job, int64_t index, track_frame *step);

/** Writes the frames of the feed that the run lacks, unless a signal comes first. */
vf_status track_new_frames(track_job *job);

/** Ends the feed and tracker, if there are any, and returns `status`. The header borrows from the
 *  feed, so the writer must hold no frames. */
vf_status track_close_feed(track_job *job, vf_status status);

/* ---- track_inputs.c: not collective, and of use on rank 0 alone ---- */

/** The stamps of the files that options name. */
vf_input_stamps track_stamp_options(const track_job *job);

/** Adds the files of frame `index` to the stamps, unless the frame before has the same ones.
 *  Returns whether it did. */
bool track_stamp_frame(const track_job *job, int64_t index, vf_input_stamps *stamps);

/* ---- track_resume.c ---- */

/** Checks the settings and inputs against the saved frames, and brings the new tracker to their
 *  end, unless a signal comes first. */
vf_status track_resume(track_job *job);

/* ---- track_follow.c ---- */

/** Tracks files as they appear, until a signal or the idle time. */
vf_status track_follow(track_job *job);

#endif
