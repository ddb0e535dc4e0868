/* The frames of the slider: their box, cells, links, changes and events. */
#include "report/slide.h"

#include <stdlib.h>
#include <string.h>

/* How far a segment may reach, so that its end still fits in 16 bits. */
enum { LONGEST_STEPS = 2 * VFR_WINDOW_STEPS };

static void put_between(vfr_slide *slide, const double *from, const double *to, double part)
{
    vfr_put_place(
        slide, (double[]){from[0] + part * (to[0] - from[0]), from[1] + part * (to[1] - from[1])});
}

/* Each edge is in two faces, and rises through the plane in one of them. */
static int64_t put_section(vfr_slide *slide, const vf_view_cells *cell, bool only_count)
{
    const double plane = slide->job->window.plane;
    int64_t count = 0;
    for (int64_t face = 0; face < cell->first_face[1]; face++) {
        const int64_t first = cell->first_corner[face], end = cell->first_corner[face + 1];
        for (int64_t i = first; i < end; i++) {
            const double *from = cell->vertices + 3 * cell->corners[i];
            const double *to = cell->vertices + 3 * cell->corners[i + 1 < end ? i + 1 : first];
            const bool rises = from[2] <= plane && to[2] > plane;
            count += rises;
            if (rises && !only_count)
                put_between(slide, from, to, (plane - from[2]) / (to[2] - from[2]));
        }
    }
    return count;
}

/* For each droplet, the number of its corners and then those. A section's are in no order. */
static vf_status add_cells(vfr_slide *slide)
{
    const bool flat = slide->job->info.dim == 2;
    for (int i = 0; i < slide->count; i++) {
        vf_view_cells cell;
        TRY(vf_view_get_cells(slide->job->view, slide->shown[i].index, 1, &cell));
        const int64_t count = cell.count == 0 ? 0
                              : flat          ? cell.first_vertex[1]
                                              : put_section(slide, &cell, true);
        if (!vfr_has_room(slide, 1 + 2 * count))
            break;
        vfr_put(slide, (double)count);
        for (int64_t corner = 0; flat && corner < count; corner++)
            vfr_put_place(slide, cell.vertices + 3 * corner);
        if (!flat && count > 0)
            put_section(slide, &cell, false);
    }
    vfr_end_list(slide, "cells");
    return VF_OK;
}

static void put_segment(vfr_slide *slide, const double *from, const double *to)
{
    const double steps =
        fmax(fabs(to[0] - from[0]), fabs(to[1] - from[1])) / slide->job->window.step;
    vfr_put_place(slide, from);
    put_between(slide, from, to, steps > LONGEST_STEPS ? LONGEST_STEPS / steps : 1);
}

/* Links, or the changes of one kind. The page repeats them across the seams. */
static void add_segments(vfr_slide *slide, const vf_view_segments *segments, vf_change_kind kind,
                         const char *name)
{
    const vfr_window *window = &slide->job->window;
    const double depth = segments->change ? window->depth : window->depth / 2;
    for (int64_t i = 0; i < segments->rows; i++) {
        const double *a = segments->ends + 6 * i, *b = a + 3;
        if ((segments->change && segments->change[i] != kind) ||
            fabs(a[2] - window->plane) > depth || fabs(b[2] - window->plane) > depth)
            continue;
        const bool from_a = vfr_is_in_sight(window, a, depth);
        if ((from_a || vfr_is_in_sight(window, b, depth)) && vfr_has_room(slide, 4))
            put_segment(slide, from_a ? a : b, from_a ? b : a);
    }
    vfr_end_list(slide, name);
}

static vf_status add_links_and_events(vfr_slide *slide)
{
    const vfr_window *window = &slide->job->window;
    vf_view *view = slide->job->view;
    vf_view_segments links, changes;
    vf_view_events events;
    TRY(vf_view_get_segments(view, VF_TABLE_LINKS, &links));
    TRY(vf_view_get_segments(view, VF_TABLE_CHANGES, &changes));
    TRY(vf_view_get_events(view, &events));
    add_segments(slide, &links, VF_LOST, "links");
    add_segments(slide, &changes, VF_LOST, "lost");
    add_segments(slide, &changes, VF_GAINED, "gained");
    for (int64_t i = 0; i < events.count; i++)
        if (vfr_is_in_sight(window, events.places + 3 * i, window->depth / 2) &&
            vfr_has_room(slide, 3)) {
            vfr_put_place(slide, events.places + 3 * i);
            vfr_put(slide, events.kinds[i]);
        }
    vfr_end_list(slide, "events");
    const double counts[] = {(double)slide->frame.count, (double)links.rows, (double)changes.rows,
                             (double)events.count};
    vfr_add_numbers(slide->job, slide->json, "counts", counts, 4);
    return VF_OK;
}

/* The outline of the box in the plane, counter-clockwise, and the periods along x and y. */
static void add_box(vfr_slide *slide)
{
    const vfr_window *window = &slide->job->window;
    double corners[8][3], outline[4][2], periods[2][2];
    vf_view_box_corners(slide->job->view, corners);
    const double height = corners[4][2] - corners[0][2];
    const double part = height > 0 ? (window->plane - corners[0][2]) / height : 0;
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < 4; i++) {
            const double *below = corners[i ^ i >> 1], *above = corners[4 + (i ^ i >> 1)];
            outline[i][k] =
                (below[k] + part * (above[k] - below[k]) - window->low[k]) / window->step;
        }
        for (int j = 0; j < 2; j++)
            periods[j][k] = slide->frame.period[j][k] / window->step;
    }
    vfr_add_numbers(slide->job, slide->json, "box", &outline[0][0], 8);
    vfr_add_numbers(slide->job, slide->json, "periods", &periods[0][0], 4);
}

static vf_status add_slide(vfr_slide *slide, int number)
{
    vfr_job *job = slide->job;
    TRY(job->request->check_for_stop());
    TRY(vfr_choose_droplets(slide, job->slides[number]));
    vfr_add_number(job, slide->json, "frame", (double)slide->frame.frame);
    vfr_add_number(job, slide->json, "time", slide->frame.time);
    add_box(slide);
    TRY(vfr_add_droplets(slide));
    TRY(add_cells(slide));
    TRY(add_links_and_events(slide));
    vfr_add_number(job, slide->json, "crowded", slide->crowded);
    return job->request->field ? vfr_add_backdrop(job, number, slide->json) : VF_OK;
}

vf_status vfr_add_slides(vfr_job *job)
{
    cJSON *slides = vfr_add(job, job->data, "slides", cJSON_CreateArray());
    vfr_slide *slide = malloc(sizeof *slide);
    vf_status status = slide ? VF_OK : vf_out_of_memory();
    for (int i = 0; status == VF_OK && i < job->slide_count; i++) {
        memset(slide, 0, sizeof *slide);
        slide->job = job;
        slide->room = (int)vf_least(VFR_SLIDE_DROPLETS, 2 * VFR_PAGE_DROPLETS / job->slide_count);
        slide->json = vfr_add(job, slides, NULL, cJSON_CreateObject());
        status = add_slide(slide, i);
    }
    free(slide);
    return status;
}
