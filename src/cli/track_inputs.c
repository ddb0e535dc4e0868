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

bool track_stamp_frame(const track_job *job, int64_t index, vf_input_stamps *stamps)
{
    const cli_feed *feed = job->feed;
    if (job->exchange->rank != 0)
        return false;
    const char *path = feed->path_of(feed, index * job->every);
    if (index > 0 && strcmp(path, feed->path_of(feed, (index - 1) * job->every)) == 0)
        return false;
    vf_stamps_add(stamps, vf_stamp_file(path), index);
    return true;
}
