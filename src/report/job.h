/* What the parts of a report share. Each adds its data to one JSON object, for the page's script.
 */
#ifndef VF_REPORT_JOB_H
#define VF_REPORT_JOB_H

#include "io/source.h"
#include "io/try.h"
#include "report/report.h"

#include <cJSON.h>

enum {
    VFR_MOST_SLIDES = 240,
    VFR_SUSPECTS = 10,
    VFR_PAGE_DROPLETS = 24000,
    VFR_WINDOW_DROPLETS = 1200, /* in the fullest frame */
    VFR_WINDOW_STEPS = 8192     /* places are whole numbers of these along its longer side */
};

/** The part of space that slides show: a rectangle, in 3D on the plane z = `plane`. */
typedef struct {
    double low[2], high[2];
    bool whole;
    double plane, depth; /* 3D: what is within `depth` of the plane is drawn */
    double spacing;      /* the mean distance between centres */
    double step;
} vfr_window;

typedef struct {
    const vf_report_request *request;
    vf_view *view;
    vf_view_info info;
    cJSON *data;
    bool out_of_memory; /* the JSON lacks something */

    /* From the counts. */
    int64_t fullest_frame, most_droplets, most_links, lost, events;
    int suspect_count;
    int64_t suspects[VFR_SUSPECTS]; /* frames that look worst, which always get a slide */

    double aspect; /* of the box: y over x */
    vfr_window window;
    int slide_count;
    int64_t slides[VFR_MOST_SLIDES + VFR_SUSPECTS]; /* their frames, in order */

    double value_range[2]; /* of the field */
    int64_t backdrop_bytes;
} vfr_job;

/* ---- The parts, in their order ---- */

vf_status vfr_add_counts(vfr_job *job);
vf_status vfr_plan_slides(vfr_job *job);
vf_status vfr_add_statistics(vfr_job *job);
vf_status vfr_add_histogram(vfr_job *job);
vf_status vfr_add_slides(vfr_job *job);
vf_status vfr_add_backdrop(vfr_job *job, int slide, cJSON *to);
vf_status vfr_write_page(const cJSON *data, FILE *page);

/* ---- JSON. A NULL name appends to an array. Failures only set `out_of_memory`. ---- */

cJSON *vfr_add(vfr_job *job, cJSON *to, const char *name, cJSON *item);
void vfr_add_number(vfr_job *job, cJSON *to, const char *name, double number);
void vfr_add_numbers(vfr_job *job, cJSON *to, const char *name, const double *numbers, int count);
void vfr_add_text(vfr_job *job, cJSON *to, const char *name, const char *text);
/** As base64. */
void vfr_add_bytes(vfr_job *job, cJSON *to, const char *name, const void *bytes, size_t count);

static inline size_t vfr_base64_bytes(size_t count)
{
    return (count + 2) / 3 * 4 + 1;
}

/** Ends the text with a zero, and returns it. */
char *vfr_base64(const unsigned char *bytes, size_t count, char *text);

#endif
