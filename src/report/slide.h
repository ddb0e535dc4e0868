/* One frame of the slider while it is made. Its shapes are lists of 16-bit numbers, whose layout
 * page/slides.js knows too. */
#ifndef VF_REPORT_SLIDE_H
#define VF_REPORT_SLIDE_H

#include "report/job.h"

#include <math.h>

enum { VFR_SLIDE_DROPLETS = 3 * VFR_WINDOW_DROPLETS / 2, VFR_NUMBERS_PER_DROPLET = 24 };

typedef struct {
    int64_t track;
    int32_t index;
    bool has_past;
    double centre[3], past[3];
} vfr_shown;

typedef struct {
    vfr_job *job;
    cJSON *json;
    vf_view_frame frame;
    bool crowded;    /* something in the window was left out */
    int count, room; /* another frame may crowd more into the window than the fullest does */
    vfr_shown shown[VFR_SLIDE_DROPLETS];
    int length;
    unsigned char list[VFR_NUMBERS_PER_DROPLET * VFR_SLIDE_DROPLETS][2]; /* little-endian */
} vfr_slide;

/** Whether the list has room for so many more numbers. */
static inline bool vfr_has_room(vfr_slide *slide, int64_t count)
{
    const bool fits = count <= VFR_NUMBERS_PER_DROPLET * slide->room - slide->length;
    slide->crowded |= !fits;
    return fits;
}

static inline void vfr_put(vfr_slide *slide, double number)
{
    const uint16_t bits = (uint16_t)(int16_t)rint(fmin(fmax(number, -INT16_MAX), INT16_MAX));
    slide->list[slide->length][0] = bits & 0xff;
    slide->list[slide->length++][1] = bits >> 8;
}

static inline void vfr_put_place(vfr_slide *slide, const double *at)
{
    const vfr_window *window = &slide->job->window;
    for (int k = 0; k < 2; k++)
        vfr_put(slide, (at[k] - window->low[k]) / window->step);
}

static inline void vfr_end_list(vfr_slide *slide, const char *name)
{
    vfr_add_bytes(slide->job, slide->json, name, slide->list, slide->length * sizeof *slide->list);
    slide->length = 0;
}

/** Whether a place is in the window or just outside, and in 3D within `depth` of the plane. */
static inline bool vfr_is_in_sight(const vfr_window *window, const double *at, double depth)
{
    const double margin = window->whole ? INFINITY : window->spacing;
    return at[0] >= window->low[0] - margin && at[0] <= window->high[0] + margin &&
           at[1] >= window->low[1] - margin && at[1] <= window->high[1] + margin &&
           fabs(at[2] - window->plane) <= depth;
}

/** Chooses the droplets in sight, and finds where they were in the frame before. Loads the frame.
 */
vf_status vfr_choose_droplets(vfr_slide *slide, int64_t frame);
vf_status vfr_add_droplets(vfr_slide *slide);

#endif
