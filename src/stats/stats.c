/* The list of statistics, and the call that computes one. */
#include "stats/job.h"

#include <stdlib.h>
#include <string.h>

enum { LIST_BYTES = 512 };

#define COUNTING "count kind lasting"

const vf_statistic vf_statistics[] = {
    {"rate", COUNTING " every", vf_stats_rate},
    {"gamma", COUNTING " axis bins range blocks", vf_stats_gamma},
    {"map", COUNTING " bins", vf_stats_map},
    {"velocity", "axis bins range blocks", vf_stats_velocity},
    {"slip", "axis range flow wall-speed depth degree blocks", vf_stats_slip},
    {"displacement", "every", vf_stats_displacement},
    {"msd", "lag every", vf_stats_msd},
    {"size", "column bins range", vf_stats_size},
    {"neighbours", "", vf_stats_neighbours},
    {"texture", "plane", vf_stats_texture},
    {"orientation", "kind lasting plane bins", vf_stats_orientation},
    {"avalanches", COUNTING " distance window", vf_stats_avalanches},
    {"lifetimes", "", vf_stats_lifetimes},
    {"swaps", "window", vf_stats_swaps},
    {"around", COUNTING " column lag distance bins blocks", vf_stats_around},
    {0}};

vf_stats_request vf_stats_defaults(void)
{
    const int unset = VF_STATS_UNSET;
    return (vf_stats_request){.end_frame = INT64_MAX,
                              .axis = unset,
                              .flow = unset,
                              .plane = unset,
                              .blocks = unset,
                              .window = unset,
                              .lag = unset,
                              .every = unset,
                              .degree = unset};
}

vf_status vf_stats_find(const char *name, const vf_statistic **statistic)
{
    char list[LIST_BYTES] = "";
    for (*statistic = vf_statistics; (*statistic)->name; ++*statistic) {
        if (strcmp(name, (*statistic)->name) == 0)
            return VF_OK;
        vfs_list_word(list, sizeof list, (*statistic)->name);
    }
    if (!*name)
        return vf_fail(VF_ERROR_INPUT, "name a statistic after the run: %s", list);
    return vf_fail(VF_ERROR_INPUT, "there is no statistic '%s'; there are %s", name, list);
}

vf_status vf_stats_compute(const vf_run *run, const vf_statistic *statistic,
                           const vf_stats_request *request, const vf_stats_sink *sink)
{
    vf_stats_job *job = calloc(1, sizeof *job);
    if (!job)
        return vf_out_of_memory();
    job->name = statistic->name;
    job->run = run;
    job->request = *request;
    job->sink = sink;
    vf_status status = vfs_start_job(job);
    if (status == VF_OK)
        status = statistic->compute(job);
    vfs_release_memory(job);
    free(job);
    return status;
}
