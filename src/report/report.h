/* One page that shows whether a run went well. docs/views.md describes it. */
#ifndef VF_REPORT_H
#define VF_REPORT_H

#include "view/view.h"

#include <stdio.h>

/** Every `stride`th site along x and y of one layer of a field, from `low` on. */
typedef struct {
    int64_t low[3], count[2], stride;
} vf_report_sites;

/** The field that a run was made from. */
typedef struct {
    void *state;
    /** Gives the values in a frame of the run, x fastest, with NaN for a solid site. */
    vf_status (*sample)(void *state, int64_t frame, const vf_report_sites *sites, double *values);
    int64_t size[3];
    double threshold;
    bool below;
    bool segmented; /* the values are labels or flags, so their sizes mean nothing */
} vf_report_field;

typedef struct {
    const vf_run *run;
    vf_view *view;
    int64_t first, end;           /* of the frames */
    const vf_report_field *field; /* or NULL */
    const char *field_note;       /* why there is none, or NULL */
    vf_status (*check_for_stop)(void);
} vf_report_request;

/** Leaves it to the caller to check the stream for errors. */
vf_status vf_report_write(const vf_report_request *request, FILE *page);

#endif
