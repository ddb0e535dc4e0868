/* Chooses how the ranks share the work: each frame in slabs, or the frames among groups. */
#include "cli/messages.h"
#include "cli/track_job.h"
#include "groups.h"
#include "io/try.h"

enum { SPLIT_AUTO, SPLIT_SPACE, SPLIT_TIME }; /* as --split lists them */

/* Each stretch of frames costs one frame more, so it should be this long. */
enum { LEAST_STRETCH = 8 };

/* With less than this to do in a frame, ranks that share it spend much of their time talking. */
static const double most_seconds_of_a_small_share = 0.01;

/* The first option that needs all ranks on every frame, or NULL. */
static const char *option_that_needs_space(const cli_arguments *arguments)
{
    return cli_first_given(arguments, CLI_NAMES("follow", "save-labels"));
}

vf_status track_parse_split(track_job *job)
{
    const cli_arguments *arguments = job->arguments;
    const int ranks = job->exchange->size;
    int split = SPLIT_AUTO;
    int64_t size = 0;
    TRY(cli_choice(arguments, "split", &split));
    TRY(cli_integer(arguments, "group-size", 1, INT32_MAX, &size));
    if (size && split != SPLIT_TIME)
        return vf_fail(VF_ERROR_INPUT, "--group-size needs --split time");
    if (size && ranks % size != 0)
        return vf_fail(VF_ERROR_INPUT, "--group-size must divide the number of ranks, which is %d",
                       ranks);
    const char *obstacle = option_that_needs_space(arguments);
    if (obstacle && split == SPLIT_TIME)
        return vf_fail(VF_ERROR_INPUT,
                       "--%s takes the frames one after another, so it cannot go with --split "
                       "time; leave --split out",
                       obstacle);
    /* A limit that holds a slab may not hold a frame. */
    if (split == SPLIT_TIME)
        job->group_size = size ? (int)size : 1;
    else if (split == SPLIT_SPACE || obstacle || cli_given(arguments, "memory-limit"))
        job->group_size = ranks;
    return VF_OK;
}

/* The fewest ranks for which a frame is small, and the series long. */
static int suitable_group_size(const track_job *job)
{
    const int ranks = job->exchange->size;
    const int64_t frames = track_frame_count(job) - vf_run_writer_frames(job->writer);
    for (int size = 1; size < ranks; size++) {
        const double share = job->feed->cpu_seconds / size;
        if (ranks % size == 0 && share <= most_seconds_of_a_small_share &&
            frames >= (int64_t)LEAST_STRETCH * (ranks / size) &&
            LEAST_STRETCH * share <= track_round_seconds(job) / 2)
            return size;
    }
    return ranks;
}

vf_status track_form_groups(track_job *job)
{
    const vf_exchange *world = job->exchange;
    if (!job->group_size)
        job->group_size = suitable_group_size(job);
    if (job->group_size == world->size)
        return VF_OK;
    if (job->group_size > 1)
        TRY(vf_group_create(world, job->group_size, &job->own_exchange));
    job->group = *(job->own_exchange ? job->own_exchange : vf_exchange_alone());
    /* Cores and GPUs are shared with the other groups. */
    job->group.node_rank = world->node_rank;
    job->group.node_size = world->node_size;
    cli_keep_quiet(track_own_group(job) > 0);
    return VF_OK;
}

void track_end_groups(track_job *job)
{
    cli_keep_quiet(false);
    vf_group_destroy(job->own_exchange);
}
