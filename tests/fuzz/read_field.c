/* Reads a field as the tool does, and writes one line of JSON about it and then its values. */
#include "cli/format_options.h"
#include "io/points/file.h"
#include "io/try.h"
#include "io/values.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BYTES_PER_THREAD = 512 << 10 };

static void print_reals(const char *name, const double *values, int64_t count)
{
    printf("\"%s\": [", name);
    for (int64_t i = 0; i < count; i++)
        printf("%s%.17g", i ? ", " : "", values[i]);
    printf("], ");
}

static void describe(const vf_source *source)
{
    double shape[VF_MAX_AXES];
    vf_widen(VF_INT64, source->shape, 0, source->axes, shape);
    printf("{\"type\": \"%s\", ", vf_type_name(source->type));
    print_reals("shape", shape, source->axes);
    print_reals("spacing", source->spacing, 3);
    print_reals("origin", source->origin, 3);
    print_reals("times", source->times ? source->times : &source->time,
                source->times ? source->shape[0] : source->has_time);
    printf("\"dim\": %d, \"channels\": %d}\n", source->dim, source->channels);
}

static vf_status read_all(const cli_arguments *arguments, vf_source *source)
{
    const int64_t all = vf_source_rows(source), row_bytes = vf_source_row_bytes(source);
    int64_t rows = 1 + (int64_t)source->options.threads * BYTES_PER_THREAD / row_bytes;
    TRY(cli_integer(arguments, "rows", 1, INT32_MAX, &rows));
    const int64_t blocks = (all + rows - 1) / rows;
    const bool keep = !cli_given(arguments, "time"), backward = cli_given(arguments, "backward");
    char *values = malloc((size_t)((keep ? all : rows) * row_bytes));
    vf_status status = values ? VF_OK : vf_out_of_memory();
    for (int64_t block = 0; status == VF_OK && block < blocks; block++) {
        const int64_t first = (backward ? blocks - 1 - block : block) * rows;
        status = vf_source_read(source, first, vf_least(rows, all - first),
                                values + (keep ? first * row_bytes : 0));
    }
    if (status == VF_OK && keep) {
        describe(source);
        fwrite(values, (size_t)row_bytes, (size_t)all, stdout);
    }
    free(values);
    return status;
}

static vf_status read_field(const cli_arguments *arguments, const vf_source_options *options)
{
    vf_source *source = NULL;
    TRY(vf_source_open(arguments->operands[0], options, &source));
    const vf_status status = read_all(arguments, source);
    vf_source_close(source);
    return status;
}

static vf_status read_points(const char *path, int threads)
{
    vf_point_file file = {0};
    vf_status status = vf_open_point_text(path, NULL, &file);
    for (int64_t frame = 0; status == VF_OK && frame < file.frames; frame++) {
        vf_point_share share = {
            .count = file.header(&file, frame).count, .dim = file.dim, .threads = threads};
        share.coordinates = calloc((size_t)(share.count * file.dim + 1), sizeof(double));
        share.ids = file.has_ids ? calloc((size_t)share.count + 1, sizeof(int64_t)) : NULL;
        status = share.coordinates ? file.read(&file, frame, &share) : vf_out_of_memory();
        free(share.coordinates);
        free(share.ids);
    }
    if (file.close)
        file.close(&file);
    return status;
}

static vf_status run(const cli_arguments *arguments)
{
    vf_source_options options;
    int64_t threads = 1, reads = 1;
    TRY(cli_format_options(arguments, CLI_FOR_FIELD, &options));
    TRY(cli_integer(arguments, "threads", 1, INT16_MAX, &threads));
    options.threads = (int)threads;
    TRY(cli_integer(arguments, "time", 1, INT16_MAX, &reads));
    for (; reads > 0; reads--) {
        const double start = omp_get_wtime();
        const clock_t cpu_start = clock();
        TRY(cli_given(arguments, "points") ? read_points(arguments->operands[0], options.threads)
                                           : read_field(arguments, &options));
        if (cli_given(arguments, "time"))
            printf("%f %f\n", omp_get_wtime() - start,
                   (double)(clock() - cpu_start) / CLOCKS_PER_SEC);
    }
    return VF_OK;
}

int main(int argc, char **argv)
{
    static const cli_option options[] = {
        CLI_FORMAT_OPTIONS,
        {"threads", "N", .help = "threads that read"},
        {"rows", "N", .help = "rows in each read"},
        {"backward", .help = "read the last rows first"},
        {"points", .help = "read text as points instead, to be timed"},
        {"time", "N", .help = "read N times, and write only the seconds, by the clock and of CPU"},
        {0}};
    const cli_command command = {.name = "read_field",
                                 .usage = "FILE [OPTION]...",
                                 .options = options,
                                 .min_operands = 1,
                                 .max_operands = 1};
    cli_arguments arguments;
    vf_status status = cli_parse(&command, argc, argv, &arguments);
    if (status == VF_OK && arguments.operand_count == 1)
        status = run(&arguments);
    if (status != VF_OK)
        fprintf(stderr, "%s\n", vf_error_message());
    return status == VF_OK ? 0 : status == VF_ERROR_INPUT ? 2 : 1;
}
