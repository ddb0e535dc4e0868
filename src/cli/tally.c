/* The totals of a run, and the warnings and summary that come from them. */
#include "cli/tally.h"

#include "cli/messages.h"
#include "io/source.h"

#include <inttypes.h>
#include <stdio.h>

void cli_tally_add(cli_tally *tally, const vf_frame *frame)
{
    vf_frame *sum = &tally->sum;
    const bool first = tally->frames++ == 0;
    tally->fewest_droplets =
        first ? frame->droplets : vf_least(tally->fewest_droplets, frame->droplets);
    tally->most_droplets = vf_most(tally->most_droplets, frame->droplets);
    tally->could_match += first ? 0 : tally->last_droplets + frame->droplets;
    tally->last_droplets = frame->droplets;
    tally->frames_with_nans += frame->nans > 0;
    if (sum->coincident == 0)
        tally->first_coincident = *frame;
    sum->droplets += frame->droplets;
    sum->links += frame->links;
    sum->lost += frame->lost;
    sum->gained += frame->gained;
    sum->percolating += frame->percolating;
    sum->nans += frame->nans;
    sum->coincident += frame->coincident;
    sum->tracks = frame->tracks;
    sum->events += frame->events;
    for (int kind = 0; kind < VF_EVENT_KINDS; kind++)
        sum->events_of_kind[kind] += frame->events_of_kind[kind];
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* Events of these kinds count the droplets of both frames, as `could_match` does. */
static void warn_of_broken_tracks(const cli_tally *tally, const vf_exchange *exchange)
{
    const int64_t *kinds = tally->sum.events_of_kind, unmatched = kinds[VF_EVENT_UNMATCHED];
    const int64_t broken = kinds[VF_EVENT_BIRTH] + kinds[VF_EVENT_DEATH] + unmatched;
    if (unmatched > tally->could_match / 20)
        cli_say(exchange,
                "warning: the frames are too far apart: %.0f%% of droplets stayed unmatched, and "
                "their events are missed; save frames more often, or lower --every",
                100.0 * (double)unmatched / (double)tally->could_match);
    else if (broken > tally->could_match / 10)
        cli_say(
            exchange,
            "warning: %.0f%% of droplets were born, died or stayed unmatched; frames may be too "
            "far apart, --max-move too small, or specks may need --min-size",
            100.0 * (double)broken / (double)tally->could_match);
}

void cli_tally_warn(const cli_tally *tally, bool has_ids, const vf_exchange *exchange)
{
    const vf_frame *sum = &tally->sum, *twins = &tally->first_coincident;
    if (sum->nans > 0)
        cli_say(exchange,
                "warning: %" PRId64 " NaN value%s in %" PRId64 " frame%s, taken as background",
                sum->nans, plural(sum->nans), tally->frames_with_nans,
                plural(tally->frames_with_nans));
    char pair[96] = ""; /* which a resumed run has not kept */
    if (twins->coincident_pair[0] >= 0)
        (void)snprintf(pair, sizeof pair, ", where droplets %" PRId64 " and %" PRId64 " coincide",
                       twins->coincident_pair[0], twins->coincident_pair[1]);
    if (sum->coincident > 0)
        cli_say(exchange,
                "warning: %" PRId64
                " coincident centre%s left without links, first in frame %" PRId64 "%s",
                sum->coincident, plural(sum->coincident), twins->frame, pair);
    if (!has_ids)
        warn_of_broken_tracks(tally, exchange);
}

void cli_tally_print(const cli_tally *tally, const vf_context_info *context, int groups,
                     const char *output, double seconds)
{
    const vf_frame *sum = &tally->sum;
    char kinds[VF_EVENT_KINDS * 40] = "", *end = kinds;
    for (int kind = 0; kind < VF_EVENT_KINDS; kind++)
        if (kind == VF_EVENT_T1 || sum->events_of_kind[kind] > 0)
            end += sprintf(end, "%s%" PRId64 " %s", end == kinds ? "" : ", ",
                           sum->events_of_kind[kind], vf_event_name((vf_event_kind)kind));
    cli_print_fact("run", "%s", output);
    cli_print_fact("device", "%s (%s)", context->device == VF_DEVICE_GPU ? "gpu" : "cpu",
                   context->device_name);
    cli_print_fact("transport", "%s", context->transport);
    cli_print_fact("ranks", "%d", groups * context->ranks);
    if (groups > 1)
        cli_print_fact("split", "time, among %d groups of %d", groups, context->ranks);
    else if (context->ranks > 1)
        cli_print_fact("split", "space");
    cli_print_fact("threads", "%d", context->threads);
    cli_print_fact("frames", "%" PRId64 " in %.2f s", tally->frames, seconds);
    if (tally->fewest_droplets == tally->most_droplets)
        cli_print_fact("droplets", "%" PRId64 " a frame", tally->most_droplets);
    else
        cli_print_fact("droplets", "%" PRId64 " to %" PRId64 " a frame", tally->fewest_droplets,
                       tally->most_droplets);
    if (sum->percolating > 0)
        cli_print_fact("percolating", "%" PRId64 " in all", sum->percolating);
    cli_print_fact("links", "%" PRId64 " in all, %" PRId64 " lost, %" PRId64 " gained", sum->links,
                   sum->lost, sum->gained);
    cli_print_fact("events", "%" PRId64 " (%s)", sum->events, kinds);
}
