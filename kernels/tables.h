/* Kernels that lay a frame's results out as the columns of the public tables. */
#ifndef VF_KERNELS_TABLES_H
#define VF_KERNELS_TABLES_H

#include "events.h"

/* Value i of a column is `size` bytes at from + i * stride. */
typedef struct {
    const char *from;
    size_t stride, size;
    char *to;
} vf_column_args;

/* For each row. */
VF_DECLARE_KERNEL(copy_column, vf_column_args)

typedef struct {
    int dim;
    uint32_t first; /* droplet of this rank */
    int64_t first_event;
    const uint32_t *offsets;
    const uint64_t *links;
    const double *areas;
    const vf_record *records;
    const uint32_t *order, *event_of;
    const vf_event *events;
    uint32_t roles; /* a bit for each role that the table lists */
    uint32_t *row_of;

    int32_t *a, *b;
    int16_t *shift[3];
    double *area;
    int64_t *event, *parent, *child;
    uint8_t *change;
} vf_table_args;

/* For each droplet; twice for each droplet, and thrice for each record, round scans; each event. */
VF_DECLARE_KERNEL(tabulate_droplets, vf_table_args)
VF_DECLARE_KERNEL(count_listed_links, vf_table_args)
VF_DECLARE_KERNEL(tabulate_links, vf_table_args)
VF_DECLARE_KERNEL(mark_records, vf_table_args)
VF_DECLARE_KERNEL(tabulate_changes, vf_table_args)
VF_DECLARE_KERNEL(tabulate_lineage, vf_table_args)
VF_DECLARE_KERNEL(tabulate_events, vf_table_args)

#endif
