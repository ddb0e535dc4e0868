/* Labels of a field whose clusters are all droplets, and cross no seam. Nothing is measured, and as
 * every site is written anyway, each run can afford a node of its own. */
#ifndef VF_KERNELS_PLAIN_LABELS_H
#define VF_KERNELS_PLAIN_LABELS_H

#include "device.h"
#include "strands.h"

typedef struct {
    vf_lattice lattice;
    uint32_t *first_run;    /* for each word */
    uint32_t *parents;      /* for each run */
    uint32_t *roots_before; /* for each run */
    uint32_t first_word;    /* of the rows that `labels` holds */
    int32_t *labels;
} vf_plain_label_args;

/* In this order: the second for each run, and the others for each word. */
VF_DECLARE_KERNEL(count_plain_runs, vf_plain_label_args)
VF_DECLARE_KERNEL(plant_plain_runs, vf_plain_label_args)
VF_DECLARE_KERNEL(stack_plain_runs, vf_plain_label_args)
VF_DECLARE_KERNEL(join_plain_runs, vf_plain_label_args)
VF_DECLARE_KERNEL(paint_plain_runs, vf_plain_label_args)

#endif
