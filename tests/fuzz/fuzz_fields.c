/* Opens the first file as a field, and checks that rows do not depend on how they are read. */
#include "bundle.h"

#include "io/source.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 1 << 18 };

static bool read_twice(vf_source *source)
{
    const int64_t row_bytes = vf_source_row_bytes(source);
    const int64_t rows = vf_least(vf_source_rows(source), MOST_BYTES / row_bytes),
                  skipped = rows / 2;
    if (rows == 0 || source->channels > MOST_BYTES / (rows * row_bytes) * 64)
        return true;
    const size_t rest_bytes = (size_t)((rows - skipped) * row_bytes);
    char *all = malloc((size_t)(rows * row_bytes)), *rest = malloc(rest_bytes);
    const bool read = vf_source_read(source, 0, rows, all) == VF_OK;
    if (vf_source_read(source, skipped, rows - skipped, rest) == VF_OK && read &&
        strstr(source->format, "TIFF") == NULL && /* libtiff leaves damaged rows unwritten */
        memcmp(all + skipped * row_bytes, rest, rest_bytes) != 0)
        abort();
    free(all);
    free(rest);
    return read;
}

static bool use_field(bundle *files)
{
    char values[4][BUNDLE_LINE_BYTES];
    const char *channel = bundle_option(files, "channel=", values[0]);
    const vf_source_options options = {.array = bundle_option(files, "dataset=", values[1]),
                                       .option = "--dataset",
                                       .threads = 1,
                                       .has_channel = channel != NULL,
                                       .channel = channel ? *channel & 7 : 0,
                                       .any_channel = strstr(files->options, "any") != NULL,
                                       .raw = bundle_option(files, "raw=", values[2]),
                                       .text = bundle_option(files, "text=", values[3])};
    vf_source *source = NULL;
    const bool read =
        vf_source_open(files->paths[0], &options, &source) == VF_OK && read_twice(source);
    vf_source_close(source);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_bundle(data, size, use_field);
    return 0;
}
