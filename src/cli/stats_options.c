/* Turns the options of `stats` into a request. */
#include "cli/stats_options.h"

#include "io/try.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMMON_OPTIONS = 3, LIST_BYTES = 256 };

const cli_option cli_stats_options[] = {
    {"frames", "A:B", "frames from A up to B, which is excluded; either may be left out",
     .heading = "Every statistic"},
    {"length-unit", "NAME", .help = "what the headers call the input's unit of length"},
    {"time-unit", "NAME", .help = "and its unit of time"},
    {"count", "lost|gained|events", "links that are lost (default) or gained, or events",
     .heading = "What is counted"},
    {"kind", "KIND,...", .help = "only events of these kinds, as in t1,complex"},
    {"lasting", "N", .help = "leave out changes that are undone within N frames"},
    {"axis", "x|y|z", "the axis of a profile (default: the walled one, or y)",
     .heading = "Bins and errors"},
    {"bins", "N[,N[,N]]", .help = "the number of bins; a map takes one for each axis"},
    {"range", "LOW:HIGH", .help = "what the bins span, or where the walls are"},
    {"blocks", "N", .help = "blocks of time for standard errors (default 10)"},
    {"plane", "yz|xz|xy", .help = "where orientations are measured (default xy)"},
    {"column", "NAME",
     .help = "a column of the droplets; for around also d2min, or V_along or V_across"},
    {"flow", "x|y|z", "the direction of flow (default: the first along the walls)",
     .heading = "Slip"},
    {"wall-speed", "LOW,HIGH", .help = "the velocities of the two walls (default 0,0)"},
    {"depth", "D", .help = "fit droplets within D of a wall (default: a quarter of the gap)"},
    {"degree", "N", .help = "of the fitted polynomial: 0, 1 (default) or 2"},
    {"every", "N", "give a row, or take a frame, every N frames", .heading = "Time and distance"},
    {"lag", "N", .help = "the longest lag, in frames"},
    {"window", "N", .help = "join events that are up to N frames apart (default 1)"},
    {"distance", "D", .help = "how far an avalanche jumps, or how far to look round events"},
    {0}};

static bool lists(const char *words, const char *word)
{
    for (const char *at = words; *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (length == strlen(word) && strncmp(at, word, length) == 0)
            return true;
        at += length;
    }
    return false;
}

static vf_status refuse_idle_options(const cli_arguments *arguments, const vf_statistic *statistic)
{
    char heeded[LIST_BYTES] = "", *end = heeded;
    const char *idle = NULL;
    for (const cli_option *option = cli_stats_options; option->name; option++)
        if (option < cli_stats_options + COMMON_OPTIONS || lists(statistic->options, option->name))
            end = stpcpy(stpcpy(end, end == heeded ? "--" : ", --"), option->name);
        else if (cli_given(arguments, option->name))
            idle = option->name;
    if (!idle)
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT, "%s has no use for --%s; it takes %s", statistic->name, idle,
                   heeded);
}

/* Returns what follows the digits, of which there may be none. */
static const char *read_frame(const char *text, int64_t *frame)
{
    const size_t digits = strspn(text, "0123456789");
    if (digits > 0)
        *frame = strtoll(text, NULL, 10);
    return text + digits;
}

vf_status cli_parse_frames(const char *text, vf_stats_request *request)
{
    if (!text)
        return VF_OK;
    const char *colon = read_frame(text, &request->first_frame);
    if (*colon == ':' && !*read_frame(colon + 1, &request->end_frame))
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT, "--frames takes a range such as 10:20, 10: or :20, not '%s'",
                   text);
}

static vf_status parse_kinds(const char *text, uint32_t *kinds)
{
    for (const char *word = text; word; word = *word ? word + 1 : NULL) {
        char names[LIST_BYTES] = "", *end = names;
        word += strspn(word, " ");
        const size_t length = strcspn(word, ",");
        uint32_t found = 0;
        for (vf_event_kind kind = 0; kind < VF_EVENT_KINDS; kind++) {
            const char *name = vf_event_name(kind);
            if (length == strlen(name) && strncasecmp(word, name, length) == 0)
                found = 1U << kind;
            end = stpcpy(stpcpy(end, kind ? ", " : ""), name);
        }
        if (!found)
            return vf_fail(VF_ERROR_INPUT, "there is no kind of event '%.*s'; there are %s",
                           (int)length, word, names);
        *kinds |= found;
        word += length;
    }
    return VF_OK;
}

static vf_status parse_bins(const cli_arguments *arguments, int most, int64_t bins[3])
{
    double numbers[3];
    int count = 0;
    TRY(cli_reals(arguments, "bins", ',', 3, numbers, &count));
    for (int k = 0; k < count; k++) {
        if (k >= most || numbers[k] < 1 || numbers[k] > INT32_MAX ||
            numbers[k] != floor(numbers[k]))
            return vf_fail(VF_ERROR_INPUT, "--bins takes %s from 1 up, not '%s'",
                           most == 1 ? "one whole number" : "whole numbers",
                           cli_text(arguments, "bins"));
        bins[k] = (int64_t)numbers[k];
    }
    return VF_OK;
}

static vf_status parse_ends(const cli_arguments *arguments, const char *name, char separator,
                            double ends[2])
{
    int count = 2;
    TRY(cli_reals(arguments, name, separator, 2, ends, &count));
    return count == 2 ? VF_OK
                      : vf_fail(VF_ERROR_INPUT, "--%s takes LOW%cHIGH, not '%s'", name, separator,
                                cli_text(arguments, name));
}

vf_status cli_stats_request(const cli_arguments *arguments, const vf_statistic *statistic,
                            vf_stats_request *request)
{
    int count = VF_COUNT_LOST; /* the words of each choice are in the order of their codes */
    TRY(refuse_idle_options(arguments, statistic));
    TRY(cli_parse_frames(cli_text(arguments, "frames"), request));
    TRY(parse_kinds(cli_text(arguments, "kind"), &request->kinds));
    TRY(parse_bins(arguments, strcmp(statistic->name, "map") == 0 ? 3 : 1, request->bins));
    TRY(parse_ends(arguments, "range", ':', request->range));
    TRY(parse_ends(arguments, "wall-speed", ',', request->wall_speed));
    TRY(cli_choice(arguments, "count", &count));
    TRY(cli_choice(arguments, "axis", &request->axis));
    TRY(cli_choice(arguments, "flow", &request->flow));
    TRY(cli_choice(arguments, "plane", &request->plane));
    TRY(cli_integer(arguments, "lasting", 0, INT64_MAX, &request->lasting));
    TRY(cli_integer(arguments, "blocks", 1, INT64_MAX, &request->blocks));
    TRY(cli_integer(arguments, "degree", 0, INT64_MAX, &request->degree));
    TRY(cli_integer(arguments, "every", 1, INT64_MAX, &request->every));
    TRY(cli_integer(arguments, "lag", 0, INT64_MAX, &request->lag));
    TRY(cli_integer(arguments, "window", 0, INT64_MAX, &request->window));
    TRY(cli_positive(arguments, "depth", &request->depth));
    TRY(cli_positive(arguments, "distance", &request->distance));
    request->count = (vf_stats_count)count;
    request->has_range = cli_given(arguments, "range");
    request->column = cli_text(arguments, "column");
    request->length_unit = cli_text(arguments, "length-unit");
    request->time_unit = cli_text(arguments, "time-unit");
    return VF_OK;
}
