/* One rank's rows of the next part, in memory. Rows are loose until they are given their place
 * among those of the other ranks. No call is collective. */
#ifndef VF_IO_RUN_HELD_H
#define VF_IO_RUN_HELD_H

#include "io/run_file.h"

enum { VF_MOST_LOOSE_FRAMES = 1024, VF_RANGES_OF_A_PART = 2048 };

/** This rank's rows of one table in one frame. The columns are the same in every frame, and
 *  `frame` is put before them. */
typedef struct {
    int64_t rows;
    int column_count;
    const vf_column *columns;
} vf_run_rows;

/** Of a frame's `total` rows in one table, this rank has `mine`, which follow `before` others. */
typedef struct {
    int64_t total, before, mine;
} vf_row_share;

typedef struct {
    int64_t rows, placed, capacity;
    char *values[VF_RUN_COLUMNS];
    int range_count;
    vf_row_range ranges[VF_RANGES_OF_A_PART + VF_MOST_LOOSE_FRAMES];
} vf_held_table;

typedef struct {
    vf_run_table tables[VF_RUN_TABLES]; /* with the placed rows of all ranks */
    vf_held_table held[VF_RUN_TABLES];
} vf_held_part;

/** Copies the rows of a frame, on so many threads. */
vf_status vf_held_add(vf_held_part *part, int64_t frame, const vf_run_rows tables[VF_RUN_TABLES],
                      int threads);

/** The loose values of a column, which may be changed, and their number. */
void *vf_held_loose(vf_held_part *part, int table, const char *column, int64_t *rows);

/** Appends a frame to the part. This rank's share of it are its first loose rows. */
void vf_held_place(vf_held_part *part, const vf_row_share shares[VF_RUN_TABLES]);

void vf_held_drop_loose(vf_held_part *part);

int64_t vf_held_bytes(const vf_held_part *part);
bool vf_held_has_many_ranges(const vf_held_part *part);

/** Forgets the rows, but keeps their columns and their memory. */
void vf_held_clear(vf_held_part *part);
void vf_held_free(vf_held_part *part);

#endif
