/* Statistics of a run, as rows that are handed to a sink. docs/stats.md gives the formulas. */
#ifndef VF_STATS_H
#define VF_STATS_H

#include "io/run_reader.h"

typedef enum { VF_STATS_REAL = 0, VF_STATS_WHOLE, VF_STATS_WORD } vf_stats_type;

enum { VF_STATS_COLUMNS = 32, VF_STATS_NAME_BYTES = 48, VF_STATS_UNIT_BYTES = 128 };

typedef struct {
    char name[VF_STATS_NAME_BYTES];
    char unit[VF_STATS_UNIT_BYTES]; /* empty for a pure number */
    vf_stats_type type;
} vf_stats_column;

typedef union {
    double real;
    int64_t whole;
    const char *word; /* short and static */
} vf_stats_value;

/** `begin` is called once, before any row. The columns last until the statistic returns. A failure
 *  of either call ends it. */
typedef struct {
    void *state;
    vf_status (*begin)(void *state, const vf_stats_column *columns, int count);
    vf_status (*row)(void *state, const vf_stats_value *values);
    void (*note)(void *state, const char *text); /* a default or a caveat; may be NULL */
} vf_stats_sink;

typedef enum { VF_COUNT_LOST = 0, VF_COUNT_GAINED, VF_COUNT_EVENTS } vf_stats_count;

enum { VF_STATS_UNSET = -1 };

/** The options of docs/stats.md. Start from vf_stats_defaults, since 0 is a value for several. */
typedef struct {
    int64_t first_frame, end_frame; /* the end is excluded */
    const char *length_unit, *time_unit;
    vf_stats_count count;
    uint32_t kinds; /* bit k stands for vf_event_kind k; 0 is all */
    int64_t lasting;
    int axis, flow, plane; /* a plane is given by its normal */
    int64_t bins[3];       /* 0 is the default, or the same as bins[0] */
    bool has_range;
    double range[2];
    int64_t blocks, window, lag, every, degree;
    double wall_speed[2];
    double depth, distance; /* 0 is the default */
    const char *column;
} vf_stats_request;

vf_stats_request vf_stats_defaults(void);

typedef struct vf_stats_job vf_stats_job;

typedef struct {
    const char *name;
    const char *options; /* those that it heeds, besides the frames and the units */
    vf_status (*compute)(vf_stats_job *job);
} vf_statistic;

/** Ends with a NULL name. */
extern const vf_statistic vf_statistics[];

vf_status vf_stats_find(const char *name, const vf_statistic **statistic);

/** Reads the run on this rank alone. */
vf_status vf_stats_compute(const vf_run *run, const vf_statistic *statistic,
                           const vf_stats_request *request, const vf_stats_sink *sink);

#endif
