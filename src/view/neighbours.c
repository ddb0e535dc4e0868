/* Lists the neighbours that bound each cell. They are the run's links, unless its rule or mask made
 * those differ from the faces; then the library links the centres again. */
#include "view/state.h"

#include <string.h>

static vf_status list_both_ends(vf_view *view, const vfs_pairs *links)
{
    const int64_t count = view->frame.count;
    TRY(VFS_ROOM(&view->job, view->first_neighbour, count + 2));
    TRY(VFS_ROOM(&view->job, view->neighbours, 2 * links->count));
    /* Filling moves each start on to the next droplet's, so they begin one place further on. */
    int64_t *next = view->first_neighbour + 1;
    memset(view->first_neighbour, 0, (count + 2) * sizeof *next);
    for (int64_t row = 0; row < links->count; row++) {
        next[links->a[row] + 1]++;
        next[links->b[row] + 1]++;
    }
    for (int64_t i = 0; i < count; i++)
        next[i + 1] += next[i];
    for (int64_t row = 0; row < links->count; row++) {
        vfv_neighbour of_a = {.droplet = links->b[row]}, of_b = {.droplet = links->a[row]};
        for (int k = 0; k < 3; k++)
            if (links->shift[k]) {
                of_a.shift[k] = links->shift[k][row];
                of_b.shift[k] = (int16_t)-of_a.shift[k];
            }
        view->neighbours[next[links->a[row]]++] = of_a;
        view->neighbours[next[links->b[row]]++] = of_b;
    }
    return VF_OK;
}

/* The library wraps points into its box, and gives shifts between the wrapped ones. A sheared
 * field's centres lie in the upright box instead. */
static void undo_wrapping(vf_view *view, const vf_table *droplets)
{
    const vf_view_frame *frame = &view->frame;
    const double *wrapped[3] = {vf_table_column(droplets, "x"), vf_table_column(droplets, "y"),
                                vf_table_column(droplets, "z")};
    for (int64_t a = 0; a < frame->count; a++)
        for (int64_t i = view->first_neighbour[a]; i < view->first_neighbour[a + 1]; i++) {
            vfv_neighbour *neighbour = &view->neighbours[i];
            const int64_t b = neighbour->droplet;
            double moved[3] = {0};
            for (int k = 0; k < 3; k++)
                if (wrapped[k])
                    moved[k] = (wrapped[k][b] - frame->centres[3 * b + k]) -
                               (wrapped[k][a] - frame->centres[3 * a + k]);
            for (int k = 2; k >= 0; k--) {
                const double periods = rint(moved[k] * view->cursor.now.box.per_period[k]);
                neighbour->shift[k] = (int16_t)(neighbour->shift[k] + (int)periods);
                vfs_add_scaled(moved, -periods, frame->period[k]);
            }
        }
}

static vf_status link_centres(vf_view *view, vf_tracker *tracker)
{
    const vf_view_frame *frame = &view->frame;
    const int dim = view->info.dim;
    TRY(VFS_ROOM(&view->job, view->packed_centres, dim * frame->count));
    for (int64_t i = 0; i < frame->count; i++)
        memcpy(view->packed_centres + dim * i, frame->centres + 3 * i, dim * sizeof(double));
    vf_points points = {
        .coordinates = view->packed_centres,
        .count = frame->count,
        .box = {.xy = frame->period[1][0], .xz = frame->period[2][0], .yz = frame->period[2][1]},
        .radii = view->weighted ? frame->radii : NULL};
    memcpy(points.box.axis, frame->axis, sizeof frame->axis);
    memcpy(points.box.low, frame->low, sizeof frame->low);
    memcpy(points.box.high, frame->high, sizeof frame->high);

    vf_table links, droplets;
    TRY(vf_tracker_step_points(tracker, &points, NULL));
    TRY(vf_tracker_table(tracker, VF_TABLE_LINKS, &links));
    TRY(vf_tracker_table(tracker, VF_TABLE_DROPLETS, &droplets));
    const vfs_pairs pairs = {.count = links.rows,
                             .a = vf_table_column(&links, "a"),
                             .b = vf_table_column(&links, "b"),
                             .shift = {vf_table_column(&links, "sx"), vf_table_column(&links, "sy"),
                                       vf_table_column(&links, "sz")}};
    TRY(list_both_ends(view, &pairs));
    undo_wrapping(view, &droplets);
    return VF_OK;
}

vf_status vfv_find_neighbours(vf_view *view)
{
    if (view->links_are_faces) {
        vfs_pairs links;
        TRY(vfs_read_pairs(&view->cursor, VFS_LINKS, &links));
        return list_both_ends(view, &links);
    }
    if (!view->context)
        TRY(vf_context_create(&(vf_context_config){.device = VF_DEVICE_CPU}, &view->context));
    /* A tracker that had seen another frame would also match the two. */
    const vf_tracker_config config = {.dim = view->info.dim,
                                      .neighbours = view->weighted ? VF_NEIGHBOURS_LAGUERRE
                                                                   : VF_NEIGHBOURS_DELAUNAY};
    vf_tracker *tracker = NULL;
    TRY(vf_tracker_create(view->context, &config, &tracker));
    const vf_status status = link_centres(view, tracker);
    vf_tracker_destroy(tracker);
    return status;
}
