/* Reads the first file as points or, with the option "times", as a list of times. */
#include "bundle.h"

#include "io/points/file.h"
#include "io/points/number_list.h"

#include <stdlib.h>
#include <string.h>

static bool read_frame(vf_point_file *file, int64_t frame)
{
    const int64_t count = file->header(file, frame).count;
    bool read = true;
    for (int half = 0; half < 2; half++) { /* as two ranks would */
        vf_point_share share = {.first = half * (count / 2),
                                .count = (count + half) / 2,
                                .dim = file->dim,
                                .threads = 1};
        const size_t room = (size_t)vf_most(share.count, 1);
        share.coordinates = calloc(room * (size_t)file->dim, sizeof(double));
        share.ids = file->has_ids ? calloc(room, sizeof(int64_t)) : NULL;
        share.radii = file->has_radii ? calloc(room, sizeof(double)) : NULL;
        read &= file->read(file, frame, &share) == VF_OK;
        free(share.coordinates);
        free(share.ids);
        free(share.radii);
    }
    return read && (count == 0 || file->line_of(file, frame, count - 1) > 0);
}

static bool use_points(bundle *files)
{
    if (strstr(files->options, "times")) {
        vf_number_list list = {0};
        const vf_status status =
            vf_read_number_list(files->paths[0], (const char *const[]){"time", "t", NULL}, &list);
        free(list.values);
        return status == VF_OK;
    }
    char names[BUNDLE_LINE_BYTES];
    vf_point_file file = {0};
    bool read = vf_open_point_text(files->paths[0], bundle_option(files, "columns=", names),
                                   &file) == VF_OK;
    for (int64_t frame = 0; read && frame < file.frames; frame++)
        read = read_frame(&file, frame);
    if (file.close)
        file.close(&file);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_bundle(data, size, use_points);
    return 0;
}
