/* The other fields whose means over the droplets are wanted. */
#include "cli/field_samples.h"

#include "cli/frame_list.h"
#include "io/ranks.h"
#include "io/try.h"

#include <inttypes.h>
#include <string.h>

static vf_status about(const cli_sample_request *request, vf_status status)
{
    return status == VF_OK ? VF_OK
                           : vf_fail(status, "--sample %s: %s", request->typed, vf_error_message());
}

/* Files may appear while the ranks look, so they take only as many as all have seen. */
static vf_status match_on_all_ranks(const vf_exchange *exchange, const char *pattern,
                                    cli_matches *matches, int *count)
{
    TRY(vf_agree(exchange, cli_match_files(pattern, matches)));
    double minus_count = -matches->list.count;
    TRY(vf_max_over_ranks(exchange, &minus_count));
    *count = (int)-minus_count;
    return VF_OK;
}

static vf_status count_channels(const vf_series *input, const char *path,
                                const vf_source_options *options, int *channels)
{
    vf_source *source = NULL;
    TRY(vf_source_open(path, options, &source));
    *channels = vf_series_fits(input, source) ? (int)vf_most(1, source->channels) : 0;
    vf_source_close(source);
    return VF_OK;
}

/* The values that a site has side by side: the file says so, or they lie along an extra last axis.
 * An array that fits neither way counts as plain, and is refused when it is opened. */
static int channels_of(const vf_series *input, const char *path, vf_source_options options)
{
    int channels = 0;
    options.any_channel = true;
    if (count_channels(input, path, &options, &channels) == VF_OK && channels > 0)
        return channels;
    options.has_channel = true;
    return count_channels(input, path, &options, &channels) == VF_OK && channels > 0 ? channels : 1;
}

/* How the files of a request are opened. */
typedef struct {
    const cli_sample_request *request;
    const char *const *paths;
    int path_count;
    vf_source_options options;
    int channels;
} sample_files;

static vf_status open_column(cli_samples *samples, const sample_files *files, int component)
{
    if (samples->count == VF_MAX_SAMPLES)
        return vf_fail(VF_ERROR_INPUT, "at most %d columns can be sampled; pick components with :C",
                       VF_MAX_SAMPLES);
    cli_sample *column = &samples->columns[samples->count++];
    column->request = files->request;
    const bool side_by_side = files->channels > 1;
    vf_source_options options = files->options;
    options.has_channel = side_by_side;
    options.channel = side_by_side ? component : 0;
    const vf_series_view view = {.like = &samples->field->series,
                                 .vectors = !side_by_side,
                                 .component = side_by_side ? 0 : component};
    return vf_series_open(samples->field->exchange, files->paths, files->path_count, &options,
                          &view, &column->series);
}

static vf_status open_columns(cli_samples *samples, const sample_files *files)
{
    const cli_sample_request *request = files->request;
    int component = 0;
    if (request->component)
        cli_parse_channel(request->component, &component);
    cli_sample *first = &samples->columns[samples->count];
    TRY(open_column(samples, files, component));
    const int components = files->channels * first->series.components;
    if (component >= components)
        return vf_fail(VF_ERROR_INPUT, "the array has %d component%s, counted from 0", components,
                       components == 1 ? "" : "s");
    cli_name_sample(request, component, components, first->name);
    while (!request->component && ++component < components) {
        TRY(open_column(samples, files, component));
        cli_name_sample(request, component, components, first[component].name);
    }
    return VF_OK;
}

static vf_status refuse_frames(const cli_samples *samples, int64_t frames)
{
    return vf_fail(VF_ERROR_INPUT,
                   "it has %" PRId64 " frame%s, but the input has %" PRId64
                   "; a pattern of files goes in quotes",
                   frames, frames == 1 ? "" : "s", samples->field->series.files.frames);
}

static vf_status open_request(cli_samples *samples, int index, bool may_grow)
{
    const cli_sample_request *request = &samples->requests.items[index];
    const vf_series *input = &samples->field->series;
    sample_files files = {
        request, input->files.paths, input->files.count,
        .options = {.array = request->array, .option = "--sample FILES:ARRAY", .threads = 1}};
    if (request->pattern) {
        cli_matches *matches = &samples->matches[index];
        TRY(match_on_all_ranks(samples->field->exchange, request->pattern, matches,
                               &files.path_count));
        files.paths = matches->list.paths;
        if (may_grow) /* later ones may be half written */
            files.path_count = (int)vf_least(files.path_count, input->files.frames);
    } else if (!request->array) {
        files.options.array = input->options.array;
    }
    if (!request->pattern || !vf_is_array_file(files.paths[0])) {
        files.options.raw = input->options.raw;
        files.options.text = input->options.text;
    }
    double channels = channels_of(input, files.paths[0], files.options);
    TRY(vf_max_over_ranks(samples->field->exchange, &channels));
    files.channels = (int)channels;
    TRY(open_columns(samples, &files));
    const int64_t frames = samples->columns[samples->count - 1].series.files.frames;
    const bool enough = may_grow ? frames >= input->files.frames : frames == input->files.frames;
    return enough ? VF_OK : refuse_frames(samples, frames);
}

static void append(char *list, const char *item)
{
    stpcpy(stpcpy(list + strlen(list), *list ? "," : ""), item);
}

static vf_status list_names(cli_samples *samples)
{
    for (const cli_sample *column = samples->columns; column < samples->columns + samples->count;
         column++) {
        for (const cli_sample *earlier = samples->columns; earlier < column; earlier++)
            if (strcmp(earlier->name, column->name) == 0)
                return about(column->request,
                             vf_fail(VF_ERROR_INPUT,
                                     "there is a column %s already; put NAME= in front",
                                     column->name));
        append(samples->names, column->name);
    }
    return VF_OK;
}

vf_status cli_samples_open(const cli_arguments *arguments, cli_field *field, cli_samples *samples)
{
    samples->field = field;
    TRY(vf_agree(field->exchange, cli_parse_samples(arguments, &samples->requests)));
    for (int index = 0; index < samples->requests.count; index++) {
        const cli_sample_request *request = &samples->requests.items[index];
        const vf_status status = open_request(samples, index, cli_input_may_grow(arguments));
        if (status != VF_OK && !request->pattern && request->array)
            return about(request,
                         vf_fail(status,
                                 "no file has that name, so it is an array of the input: %s",
                                 vf_error_message()));
        TRY(about(request, status));
        append(samples->typed, request->typed);
    }
    return list_names(samples);
}

void cli_samples_close(cli_samples *samples)
{
    for (int column = 0; column < samples->count; column++)
        vf_series_close(&samples->columns[column].series);
    for (int index = 0; index < samples->requests.count; index++)
        cli_matches_close(&samples->matches[index]);
}

static vf_status extend_from(const cli_samples *samples, vf_series *series,
                             const char *const *paths, int count)
{
    while (series->files.frames < samples->field->series.files.frames) {
        if (series->files.count >= count)
            return refuse_frames(samples, series->files.frames);
        TRY(vf_series_extend(series, paths[series->files.count]));
    }
    return VF_OK;
}

static vf_status extend_column(const cli_samples *samples, cli_sample *column)
{
    const vf_file_list *input = &samples->field->series.files;
    if (!column->request->pattern || column->series.files.frames >= input->frames)
        return extend_from(samples, &column->series, input->paths, input->count);
    cli_matches matches;
    int count = 0;
    vf_status status =
        match_on_all_ranks(input->exchange, column->request->pattern, &matches, &count);
    if (status == VF_OK)
        status = extend_from(samples, &column->series, matches.list.paths, count);
    cli_matches_close(&matches);
    return status;
}

vf_status cli_samples_extend(cli_samples *samples)
{
    for (cli_sample *column = samples->columns; column < samples->columns + samples->count;
         column++)
        TRY(about(column->request, extend_column(samples, column)));
    return VF_OK;
}

void cli_samples_retract(cli_samples *samples)
{
    for (cli_sample *column = samples->columns; column < samples->columns + samples->count;
         column++)
        if (!column->request->pattern &&
            column->series.files.count > samples->field->series.files.count)
            vf_series_retract(&column->series);
}

static vf_status put_block(void *tracker, const cli_block *block)
{
    const vf_field rows = cli_block_rows(block);
    return vf_tracker_put_sample(tracker, &rows);
}

static vf_status measure(cli_field *field, cli_sample *column, vf_tracker *tracker,
                         int64_t position)
{
    column->series.options.threads = field->threads;
    vf_status status = vf_series_seek(&column->series, position, NULL);
    if (status == VF_OK)
        status = cli_field_scan_other(field, &column->series, put_block, tracker);
    TRY(vf_agree(field->exchange, status));
    return vf_tracker_sample(tracker, column->name, NULL);
}

vf_status cli_samples_measure(cli_samples *samples, vf_tracker *tracker, int64_t position)
{
    for (cli_sample *column = samples->columns; column < samples->columns + samples->count;
         column++)
        TRY(about(column->request, measure(samples->field, column, tracker, position)));
    return VF_OK;
}

void cli_describe_samples(const cli_samples *samples, vf_run_header *header)
{
    vf_run_set_text(header, "sample", samples->typed);
    vf_run_set_text(header, "sample_columns", samples->names);
}
