/* The droplets of a slide: which are shown, their ellipses, and how they have moved. */
#include "io/decimal.h"
#include "report/slide.h"

#include <stdlib.h>
#include <string.h>

enum { IS_CUT = 1, HAS_PAST = 2, IS_NEAR = 4, STEPS_PER_RADIAN = 10000 };

static int compare_tracks(const void *a, const void *b)
{
    const int64_t left = ((const vfr_shown *)a)->track, right = ((const vfr_shown *)b)->track;
    return (left > right) - (left < right);
}

static vf_status load_tracks(vf_view *view, int64_t number, vf_view_frame *frame,
                             const int64_t **tracks)
{
    const void *values = NULL;
    TRY(vf_view_load(view, number, frame));
    TRY(vf_view_get_column(view, VF_TABLE_DROPLETS, "track", VF_INT64, &values));
    *tracks = values;
    return VF_OK;
}

static vf_status find_pasts(vfr_slide *slide, int64_t number)
{
    vf_view_frame past;
    const int64_t *tracks = NULL;
    TRY(load_tracks(slide->job->view, number - 1, &past, &tracks));
    for (int64_t i = 0; i < past.count; i++) {
        vfr_shown *shown = bsearch(&(vfr_shown){.track = tracks[i]}, slide->shown, slide->count,
                                   sizeof *shown, compare_tracks);
        if (shown) {
            shown->has_past = true;
            memcpy(shown->past, past.centres + 3 * i, sizeof shown->past);
        }
    }
    return vf_view_load(slide->job->view, number, &slide->frame);
}

vf_status vfr_choose_droplets(vfr_slide *slide, int64_t frame)
{
    const vfr_window *window = &slide->job->window;
    const int64_t *tracks = NULL;
    TRY(load_tracks(slide->job->view, frame, &slide->frame, &tracks));
    for (int64_t i = 0; i < slide->frame.count; i++) {
        const double *at = slide->frame.centres + 3 * i;
        const double radius = slide->frame.radii ? slide->frame.radii[i] : 0;
        if (!vfr_is_in_sight(window, at, fmax(window->depth, 2 * radius)))
            continue;
        if (slide->count == slide->room) {
            slide->crowded = true;
            break;
        }
        slide->shown[slide->count++] =
            (vfr_shown){.track = tracks[i], .index = (int32_t)i, .centre = {at[0], at[1], at[2]}};
    }
    qsort(slide->shown, slide->count, sizeof *slide->shown, compare_tracks);
    return frame > slide->job->info.first_frame ? find_pasts(slide, frame) : VF_OK;
}

static vf_status get_reals(const vfr_slide *slide, const char *name, const double **values)
{
    const void *found = NULL;
    TRY(vf_view_get_column(slide->job->view, VF_TABLE_DROPLETS, name, VF_FLOAT64, &found));
    *values = found;
    return VF_OK;
}

typedef struct {
    const double *cut, *size;
    const double *tensor[3][3]; /* NULL for points, and along z in 2D */
} droplet_columns;

static vf_status get_columns(const vfr_slide *slide, droplet_columns *columns)
{
    const vf_view_info *info = &slide->job->info;
    *columns = (droplet_columns){0};
    TRY(get_reals(slide, "cut", &columns->cut));
    TRY(get_reals(slide, "size", &columns->size));
    for (int j = 0; !info->points && j < 3 && j < info->dim; j++)
        for (int k = j; k < 3 && k < info->dim; k++)
            TRY(get_reals(slide, (char[]){"xyz"[j], "xyz"[k], 0}, &columns->tensor[j][k]));
    return VF_OK;
}

/* The matrix whose eigenvalues are the squared half-axes of the solid ellipse or ellipsoid with the
 * droplet's second moments. A site adds those of its own square. Only j <= k is set. */
static void find_shape(const vfr_slide *slide, const droplet_columns *columns, int32_t index,
                       double shape[3][3])
{
    const vf_view_info *info = &slide->job->info;
    const double radius = slide->frame.radii ? slide->frame.radii[index] : 0;
    for (int j = 0; j < 3; j++)
        for (int k = j; k < 3; k++)
            shape[j][k] = !columns->tensor[j][k]
                              ? (j == k) * radius * radius
                              : (info->dim + 2) * info->spacing[j] * info->spacing[k] *
                                    (columns->tensor[j][k][index] + (j == k) / 12.0);
}

/* Leaves the ellipse in which a plane `height` above the centre cuts the ellipsoid, or zeros. */
static void cut_shape(double shape[3][3], double height, double centre[3])
{
    const double reach = shape[2][2], left = reach > 0 ? 1 - height * height / reach : 0;
    for (int j = 0; j < 2; j++) {
        centre[j] += left > 0 ? shape[j][2] / reach * height : 0;
        for (int k = j; k < 2; k++)
            shape[j][k] = left > 0 ? left * (shape[j][k] - shape[j][2] * shape[k][2] / reach) : 0;
    }
}

static void put_ellipse(vfr_slide *slide, const droplet_columns *columns, const vfr_shown *shown)
{
    const vfr_window *window = &slide->job->window;
    double shape[3][3], centre[3];
    memcpy(centre, shown->centre, sizeof centre);
    find_shape(slide, columns, shown->index, shape);
    if (slide->job->info.dim == 3)
        cut_shape(shape, window->plane - centre[2], centre);
    const double mean = (shape[0][0] + shape[1][1]) / 2, stretch = shape[0][0] - mean;
    const double spread = hypot(stretch, shape[0][1]);
    vfr_put_place(slide, centre);
    vfr_put(slide, ceil(sqrt(fmax(mean + spread, 0)) / window->step));
    vfr_put(slide, ceil(sqrt(fmax(mean - spread, 0)) / window->step));
    vfr_put(slide, STEPS_PER_RADIAN * atan2(shape[0][1], stretch) / 2);
}

static void put_droplet(vfr_slide *slide, const droplet_columns *columns, const vfr_shown *shown)
{
    const vfr_window *window = &slide->job->window;
    double move[3] = {0};
    for (int k = 0; shown->has_past && k < 3; k++)
        move[k] = shown->centre[k] - shown->past[k];
    vf_view_shorten(slide->job->view, move);
    vfr_put_place(slide, shown->centre);
    vfr_put(slide, move[0] / window->step);
    vfr_put(slide, move[1] / window->step);
    put_ellipse(slide, columns, shown);
    const bool near = fabs(shown->centre[2] - window->plane) <= window->depth / 2;
    vfr_put(slide, IS_CUT * (columns->cut[shown->index] != 0) + HAS_PAST * shown->has_past +
                       IS_NEAR * near);
}

vf_status vfr_add_droplets(vfr_slide *slide)
{
    vfr_job *job = slide->job;
    droplet_columns columns;
    TRY(get_columns(slide, &columns));
    cJSON *tracks = vfr_add(job, slide->json, "tracks", cJSON_CreateArray());
    cJSON *sizes = vfr_add(job, slide->json, "sizes", cJSON_CreateArray());
    for (const vfr_shown *shown = slide->shown; shown < slide->shown + slide->count; shown++) {
        char track[VF_DECIMAL_BYTES]; /* a script's numbers cannot hold every id */
        vf_put_integer(track, shown->track);
        vfr_add_text(job, tracks, NULL, track);
        vfr_add_number(job, sizes, NULL, columns.size[shown->index]);
        put_droplet(slide, &columns, shown);
    }
    vfr_end_list(slide, "droplets");

    double largest = 0, sites = 0, cut = 0;
    for (int64_t i = 0; i < slide->frame.count; i++) {
        largest = fmax(largest, columns.size[i]);
        sites += columns.size[i];
        cut += columns.cut[i] != 0;
    }
    vfr_add_number(job, slide->json, "largest", largest);
    vfr_add_number(job, slide->json, "sites", sites);
    vfr_add_number(job, slide->json, "cut", cut);
    return VF_OK;
}
