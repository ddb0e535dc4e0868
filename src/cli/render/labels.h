/* Turns a field of labels into flags, with a film between droplets that touch. */
#ifndef VF_CLI_RENDER_LABELS_H
#define VF_CLI_RENDER_LABELS_H

#include "cli/field.h"

typedef struct {
    int64_t height;
    int64_t kept;   /* rows in `recent`, which reach back to the layer below */
    double *recent; /* a ring of rows; 0 stands for all that is no droplet */
    uint8_t *flags;
} render_labels;

/** The field must be prepared. Close the labels even after a failure. */
vf_status render_labels_open(const cli_field *field, render_labels *labels);
void render_labels_close(render_labels *labels);

/** Takes the blocks of a whole frame in order. The flags last until the next call. */
const uint8_t *render_flag_labels(render_labels *labels, const cli_block *block);

#endif
