/* What --save-labels does. */
#ifndef VF_CLI_FIELD_LABELS_H
#define VF_CLI_FIELD_LABELS_H

#include "cli/field.h"
#include "io/label_file.h"

/* clang-format off */
#define CLI_OPTION_SAVE_LABELS \
    {"save-labels", "FILE.h5", .help = "write 1 + the index of each site's droplet, or 0"}
/* clang-format on */

typedef struct {
    const cli_arguments *arguments;
    const char *path; /* NULL if labels are not wanted */
    bool overwrite;
    vf_label_file file;
} cli_labels;

/** Refuses a file that must not be written. Collective. */
vf_status cli_labels_open(const cli_arguments *arguments, const vf_exchange *exchange,
                          cli_labels *labels);

/** The position in the input of the frame that the file needs next, or -1 if there is no file. */
int64_t cli_labels_wanted(const cli_labels *labels, int64_t every);

/** Appends the tracker's latest frame. End with vf_label_file_finish. Collective. */
vf_status cli_labels_add(cli_labels *labels, const cli_field *field, vf_tracker *tracker,
                         double time);

#endif
