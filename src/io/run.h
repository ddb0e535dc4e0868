/* What a run file holds. docs/run-format.md describes it for readers. */
#ifndef VF_IO_RUN_H
#define VF_IO_RUN_H

#include "voroflip.h"

#define VF_RUN_FORMAT "voroflip run"

enum {
    VF_RUN_VERSION = 2,
    VF_RUN_TABLES = 1 + VF_TABLES, /* `frames`, and then the library's tables */
    VF_RUN_COLUMNS = 64,
    VF_RUN_NAME_BYTES = 32,
    VF_RUN_SETTINGS = 96
};

typedef struct {
    const char *name;
    const char *text; /* borrowed; NULL for numbers */
    int count;        /* of `numbers` */
    bool whole;
    double numbers[3];
} vf_setting;

typedef struct {
    int dim;
    double spacing[3], origin[3];
    /* With a mask: the fluid sites in each layer along each axis. Borrowed, alike on all ranks. */
    const int64_t *fluid_layers[3];
    int64_t layers[3];
    int setting_count;
    vf_setting settings[VF_RUN_SETTINGS];
} vf_run_header;

typedef struct {
    char name[VF_RUN_NAME_BYTES];
    vf_type type;
} vf_run_column;

typedef struct {
    int64_t rows;
    int column_count;
    vf_run_column columns[VF_RUN_COLUMNS];
} vf_run_table;

static inline const char *vf_run_table_name(int table)
{
    return table == 0 ? "frames" : vf_table_name((vf_table_kind)(table - 1));
}

static inline void vf_run_set(vf_run_header *header, vf_setting setting)
{
    if (header->setting_count < VF_RUN_SETTINGS)
        header->settings[header->setting_count++] = setting;
}

static inline void vf_run_set_text(vf_run_header *header, const char *name, const char *text)
{
    vf_run_set(header, (vf_setting){.name = name, .text = text ? text : ""});
}

static inline void vf_run_set_real(vf_run_header *header, const char *name, double number)
{
    vf_run_set(header, (vf_setting){.name = name, .count = 1, .numbers = {number}});
}

static inline void vf_run_set_whole(vf_run_header *header, const char *name, int64_t number)
{
    vf_run_set(header,
               (vf_setting){.name = name, .count = 1, .whole = true, .numbers = {(double)number}});
}

#endif
