/* Kernels for labelled input: the label of each run, and droplets made of several parts. */
#ifndef VF_KERNELS_KEYS_H
#define VF_KERNELS_KEYS_H

#include "label.h"
#include "route.h"

typedef struct {
    vf_flag_job rows; /* flagged already */
    uint32_t row_words;
    uint64_t *starts;
    uint32_t *first_key; /* for each word */
    uint64_t *keys;
    uint64_t *fault; /* ~ the first site that holds no whole number, or 0 */
} vf_key_args;

/* keys.c: for each word. mark_starts and count_keys leave counts in first_key. */
VF_DECLARE_KERNEL(mark_starts, vf_key_args)
VF_DECLARE_KERNEL(count_keys, vf_key_args)
VF_DECLARE_KERNEL(list_keys, vf_key_args)

/* A connected part of the sites that have one label. */
typedef struct {
    vf_moments moments; /* with the centre in the field */
    uint64_t key;       /* the label, scrambled so that it spreads over the ranks */
    uint32_t marks;
    uint32_t shift; /* that takes it to its place round its droplet's centre */
} vf_part;

typedef struct {
    vf_label_args label;
    vf_part *parts;
    vf_sort_job sort;
    uint32_t *leaders;  /* for each part: the first that has its label */
    uint32_t *droplets; /* for each part */
    uint64_t *owners;   /* for each part, and for copies of those of other ranks */
    vf_directory directory;
} vf_part_args;

/* parts.c: for each strand, five for each part, and for each strand. */
VF_DECLARE_KERNEL(list_parts, vf_part_args)
VF_DECLARE_KERNEL(key_parts, vf_part_args)
VF_DECLARE_KERNEL(total_parts, vf_part_args)
VF_DECLARE_KERNEL(make_clusters_of_parts, vf_part_args)
VF_DECLARE_KERNEL(name_leaders, vf_part_args)
VF_DECLARE_KERNEL(name_parts, vf_part_args)
VF_DECLARE_KERNEL(rename_strands, vf_part_args)

#endif
