/* Cuts a row of text into cells and reads a point from them. */
#ifndef VF_IO_POINTS_COLUMNS_H
#define VF_IO_POINTS_COLUMNS_H

#include "io/points/text.h"

typedef enum {
    VF_ROLE_X = 0,
    VF_ROLE_Y,
    VF_ROLE_Z,
    VF_ROLE_ID,
    VF_ROLE_TIME,
    VF_ROLE_RADIUS,
    VF_ROLE_DIAMETER,
    VF_ROLES
} vf_role;

enum { VF_NO_COLUMN = -1 };

typedef struct {
    char separator; /* a space stands for any run of spaces and tabs */
    char decimal;
    int64_t least, most; /* cells in a row; they differ if the header ends in empty names */
    int64_t position[VF_ROLES];
    vf_span name[VF_ROLES];
    vf_span header; /* the names of all, if they have any */
    char header_separator;
} vf_columns;

/** Columns of which none has a role yet. */
vf_columns vf_no_columns(char separator);

static inline bool vf_has_role(const vf_columns *columns, vf_role role)
{
    return columns->position[role] != VF_NO_COLUMN;
}

/** Takes the next cell off `rest`, without its quotes and padding. False if none is left. */
bool vf_next_cell(vf_span *rest, char separator, vf_span *cell);

/** The cell at `position`. False if the row is too short. */
bool vf_cell_at(vf_span row, char separator, int64_t position, vf_span *cell);

/** The cell of each role, empty for a role with no column. Refuses a ragged row. */
vf_status vf_split_row(const vf_columns *columns, vf_span row, vf_span cells[VF_ROLES]);

/** The number in the cell of a role, which must be finite. */
vf_status vf_read_finite_cell(const vf_columns *columns, vf_role role, vf_span cell, double *value);

static inline bool vf_has_sizes(const vf_columns *columns)
{
    return vf_has_role(columns, VF_ROLE_RADIUS) || vf_has_role(columns, VF_ROLE_DIAMETER);
}

/** Where the values of one point go. */
typedef struct {
    int dim;
    double *coordinates;
    int64_t *id;    /* or NULL */
    double *radius; /* or NULL */
} vf_point_slot;

vf_status vf_read_row(const vf_columns *columns, vf_span row, const vf_point_slot *point);

/** Writes which column has which role, as in "columns x, y, particle as id". */
void vf_describe_columns(const vf_columns *columns, char *text, size_t bytes);

#endif
