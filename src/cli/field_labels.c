/* What --save-labels does. */
#include "cli/field_labels.h"

#include "cli/feed.h"
#include "cli/frame_list.h"
#include "io/try.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Neither file need exist yet. */
static bool is_same_place(const char *path, const char *other)
{
    return strcmp(basename(path), basename(other)) == 0 && vf_in_same_folder(path, other);
}

/* A run that goes on may replace the labels that it saved before. */
static vf_status check_path(cli_labels *labels)
{
    const cli_arguments *arguments = labels->arguments;
    const char *run = cli_text(arguments, "output");
    if (fnmatch("*.@(npy|npz|tif|tiff|png|vti|vtk|raw|csv|txt)", labels->path,
                FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        return vf_fail(VF_ERROR_INPUT,
                       "--save-labels writes HDF5, so give it a name such as labels.h5");
    if (is_same_place(labels->path, run))
        return vf_fail(VF_ERROR_INPUT, "--save-labels and --output both name %s", run);
    labels->overwrite = cli_given(arguments, "overwrite") ||
                        (cli_input_may_grow(arguments) && vf_labels_belong_to(labels->path, run));
    return cli_check_output(arguments, labels->path, labels->overwrite);
}

vf_status cli_labels_open(const cli_arguments *arguments, const vf_exchange *exchange,
                          cli_labels *labels)
{
    *labels = (cli_labels){.arguments = arguments, .path = cli_text(arguments, "save-labels")};
    if (!labels->path)
        return VF_OK;
    return vf_agree(exchange, exchange->rank == 0 ? check_path(labels) : VF_OK);
}

int64_t cli_labels_wanted(const cli_labels *labels, int64_t every)
{
    return labels->path ? labels->file.frames * every : -1;
}

vf_status cli_labels_add(cli_labels *labels, const cli_field *field, vf_tracker *tracker,
                         double time)
{
    const int64_t *size = field->series.size;
    const vf_label_grid grid = {field->series.dim,
                                {size[0], size[1], size[2]},
                                .first_row = field->first_row,
                                .rows = field->rows,
                                .threads = field->threads};
    if (!labels->file.begun)
        TRY(vf_label_file_begin(field->exchange, labels->path, labels->overwrite,
                                cli_text(labels->arguments, "output"), &grid, &labels->file));
    return vf_label_file_add(&labels->file, tracker, time);
}
