/* Chooses the frames and the window that the slider shows, so that the page stays small. */
#include "report/job.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_SLIDES_WITH_FIELD = 60,
    ROWS_TO_READ = 40000000, /* a slide reads its whole frame */
    FEWEST_SLIDES = 3
};

static double distance_in_plane(const double *a, const double *b)
{
    return fmax(fabs(a[0] - b[0]), fabs(a[1] - b[1]));
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int compare_frames(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* The middle of the box may be empty, so the window is put on the centre that is nearest to it. */
static void find_middle(const vfr_job *job, const vf_view_frame *frame, double middle[3])
{
    double corners[8][3], least = INFINITY;
    vf_view_box_corners(job->view, corners);
    for (int k = 0; k < 3; k++)
        middle[k] = (corners[0][k] + corners[7][k]) / 2;
    const double *nearest = middle;
    for (const double *at = frame->centres; at < frame->centres + 3 * frame->count; at += 3) {
        const double distance = fmax(distance_in_plane(at, middle), fabs(at[2] - middle[2]));
        nearest = distance < least ? at : nearest;
        least = fmin(distance, least);
    }
    for (int k = 0; k < 3; k++)
        middle[k] = nearest[k];
}

static void place_plane(vfr_job *job, const vf_view_frame *frame, const double middle[3])
{
    const vf_view_info *info = &job->info;
    vfr_window *window = &job->window;
    double volume = 1;
    for (int k = 0; k < 3 && k < info->dim; k++)
        volume *= frame->high[k] - frame->low[k];
    window->spacing = pow(volume / fmax((double)frame->count, 1), 1.0 / info->dim);
    window->depth = window->spacing;
    window->plane = middle[2];
    if (info->dim == 3 && !info->points) {
        const double top = frame->high[2] - 0.75 * info->spacing[2];
        const double layer = rint((fmin(middle[2], top) - info->origin[2]) / info->spacing[2]);
        window->plane = info->origin[2] + layer * info->spacing[2];
    }
}

/* How far from the middle the window reaches, and how many droplets it then holds. */
static vf_status find_reach(vfr_job *job, const vf_view_frame *frame, const double middle[3],
                            double *reach, int64_t *held)
{
    double *distances = malloc((frame->count + 1) * sizeof *distances);
    if (!distances)
        return vf_out_of_memory();
    int64_t count = 0;
    for (const double *at = frame->centres; at < frame->centres + 3 * frame->count; at += 3)
        if (fabs(at[2] - job->window.plane) <= job->window.depth)
            distances[count++] = distance_in_plane(at, middle);
    qsort(distances, count, sizeof *distances, compare_reals);
    job->window.whole = count <= VFR_WINDOW_DROPLETS || distances[VFR_WINDOW_DROPLETS] == 0;
    *reach = job->window.whole ? INFINITY : distances[VFR_WINDOW_DROPLETS];
    *held = vf_least(count, VFR_WINDOW_DROPLETS);
    free(distances);
    return VF_OK;
}

static void choose_frames(vfr_job *job, int64_t held)
{
    const int64_t first = job->request->first, frames = job->request->end - first;
    int64_t count = job->request->field ? MOST_SLIDES_WITH_FIELD : VFR_MOST_SLIDES;
    count = vf_least(count, VFR_PAGE_DROPLETS / vf_most(held, 1));
    count = vf_least(count, ROWS_TO_READ / (1 + job->most_droplets + job->most_links));
    count = vf_least(vf_most(count, FEWEST_SLIDES), frames);
    int64_t *slides = job->slides;
    for (int64_t i = 0; i < count; i++)
        slides[i] = first + i * (frames - 1) / vf_most(count - 1, 1);
    for (int i = 0; i < job->suspect_count; i++)
        slides[count++] = job->suspects[i];
    qsort(slides, count, sizeof *slides, compare_frames);
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || slides[i] != slides[i - 1])
            slides[job->slide_count++] = slides[i];
}

static void enclose_box(vfr_job *job)
{
    double corners[8][3];
    vf_view_box_corners(job->view, corners);
    for (int corner = 0; corner < 8; corner++)
        for (int k = 0; k < 2; k++) {
            job->window.low[k] = fmin(job->window.low[k], corners[corner][k]);
            job->window.high[k] = fmax(job->window.high[k], corners[corner][k]);
        }
}

/* Points may have another box in each frame. That of a crowd of one or two means little. */
static vf_status enclose_slides(vfr_job *job)
{
    for (int i = 0; job->info.points && job->window.whole && i < job->slide_count; i++) {
        vf_view_frame frame;
        TRY(vf_view_load(job->view, job->slides[i], &frame));
        if (frame.count > 1)
            enclose_box(job);
    }
    return VF_OK;
}

vf_status vfr_plan_slides(vfr_job *job)
{
    vfr_window *window = &job->window;
    vf_view_frame frame;
    double middle[3], reach = 0;
    int64_t held = 0;
    *window = (vfr_window){.low = {INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY}};
    TRY(vf_view_load(job->view, job->fullest_frame, &frame));
    find_middle(job, &frame, middle);
    place_plane(job, &frame, middle);
    TRY(find_reach(job, &frame, middle, &reach, &held));
    choose_frames(job, held);
    enclose_box(job);
    TRY(enclose_slides(job));
    job->aspect = (window->high[1] - window->low[1]) / (window->high[0] - window->low[0]);
    for (int k = 0; k < 2; k++) {
        window->low[k] = fmax(window->low[k], middle[k] - reach);
        window->high[k] = fmin(window->high[k], middle[k] + reach);
        window->step = fmax(window->step, (window->high[k] - window->low[k]) / VFR_WINDOW_STEPS);
    }
    if (!window->whole)
        window->spacing = fmin(window->spacing, 4 * reach / sqrt(VFR_WINDOW_DROPLETS));

    cJSON *to = vfr_add(job, job->data, "window", cJSON_CreateObject());
    vfr_add_numbers(job, to, "low", window->low, 2);
    vfr_add_numbers(job, to, "high", window->high, 2);
    vfr_add_number(job, to, "whole", window->whole);
    vfr_add_number(job, to, "plane", window->plane);
    vfr_add_number(job, to, "depth", window->depth);
    vfr_add_number(job, to, "spacing", window->spacing);
    vfr_add_number(job, to, "step", window->step);
    return VF_OK;
}
