/* What a run file holds. docs/run-format.md describes it for readers. */
#ifndef VF_IO_RUN_H
#define VF_IO_RUN_H

#include "voroflip.h"

#define VF_RUN_FORMAT "voroflip run"
#define VF_STAMPS_ATTRIBUTE "input_stamps"

enum {
    VF_RUN_VERSION = 2,
    VF_RUN_TABLES = 1 + VF_TABLES, /* `frames`, and then the library's tables */
    VF_RUN_COLUMNS = 64,
    VF_RUN_NAME_BYTES = 32,
    VF_RUN_SETTINGS = 96,
    VF_GRID_SETTINGS = 3
};

typedef struct {
    const char *name;
    const char *text; /* borrowed; NULL for numbers */
    int count;        /* of `numbers` */
    bool whole;
    double numbers[3];
} vf_setting;

/** The inputs as they were when they were read; see run_stamps.h. */
typedef struct {
    int64_t earlier; /* a digest of all files but the last */
    int64_t last, last_bytes;
} vf_input_stamps;

typedef struct {
    int dim;
    double spacing[3], origin[3];
    /* With a mask: the fluid sites in each layer along each axis, and the share of fluid in each
     * cell of a coarse grid. Borrowed, alike on all ranks. */
    const int64_t *fluid_layers[3];
    const double *fluid_shares;
    int64_t layers[3], fluid_cells[3];
    vf_input_stamps stamps; /* on rank 0; zeros on the others */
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

static inline int64_t vf_run_row_bytes(const vf_run_table *table)
{
    size_t bytes = 0;
    for (int i = 0; i < table->column_count; i++)
        bytes += vf_type_size(table->columns[i].type);
    return (int64_t)bytes;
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

/** The attributes of the root that come from the header. */
static inline void vf_run_grid_settings(const vf_run_header *header, vf_setting *settings)
{
    const double *spacing = header->spacing, *origin = header->origin;
    const int dim = header->dim;
    settings[0] = (vf_setting){"dim", .count = 1, .whole = true, .numbers = {dim}};
    settings[1] =
        (vf_setting){"spacing", .count = dim, .numbers = {spacing[0], spacing[1], spacing[2]}};
    settings[2] =
        (vf_setting){"origin", .count = dim, .numbers = {origin[0], origin[1], origin[2]}};
}

#endif
