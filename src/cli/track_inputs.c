/* Stamps the files that a run has read, so that --resume knows which to check. */
#include "cli/track_job.h"

#include <string.h>

vf_input_stamps track_stamp_options(const track_job *job)
{
    vf_input_stamps stamps = {0};
    for (const char *const *option = CLI_NAMES("mask", "times", "shear-offsets"); *option; option++)
        if (job->exchange->rank == 0 && cli_given(job->arguments, *option))
            vf_stamps_add(&stamps, vf_stamp_file(cli_text(job->arguments, *option)), 0);
    return stamps;
}

/* The frame's own file, then those of its samples, then NULL. */
static const char *file_of(const track_job *job, int64_t index, int which)
{
    const cli_feed *feed = job->feed;
    if (which == 0)
        return feed->path_of(feed, index * job->every);
    return feed->sample_path_of ? feed->sample_path_of(feed, index * job->every, which - 1) : NULL;
}

bool track_stamp_files(const track_job *job, int64_t index, vf_file_stamp *stamp)
{
    const char *path = NULL;
    bool same = index > 0;
    for (int which = 0; same && (path = file_of(job, index, which)); which++)
        same = strcmp(path, file_of(job, index - 1, which)) == 0;
    if (same)
        return false;
    *stamp = (vf_file_stamp){0};
    for (int which = 0; (path = file_of(job, index, which)); which++)
        *stamp = vf_stamp_both(*stamp, vf_stamp_file(path));
    return true;
}

bool track_stamp_frame(const track_job *job, int64_t index, vf_input_stamps *stamps)
{
    vf_file_stamp stamp;
    const bool stamped = job->exchange->rank == 0 && track_stamp_files(job, index, &stamp);
    if (stamped)
        vf_stamps_add(stamps, stamp, index);
    return stamped;
}
