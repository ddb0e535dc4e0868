/* Takes a frame of points in: checks them, wraps them, and puts them in the order of their ids. */
#include "points.h"
#include "laguerre/laguerre.h"

#include <inttypes.h>

/* What each rank tells the others about its share. */
typedef struct {
    vf_survey survey;
    uint64_t first_id, last_id;
    int64_t count;
    double faulty; /* the value that the survey complains of */
    vf_box box;
    bool has_ids;
} share;

static bool same_box(const vf_box *a, const vf_box *b, int dim)
{
    bool same = a->xy == b->xy && (dim == 2 || (a->xz == b->xz && a->yz == b->yz));
    for (int k = 0; k < dim; k++)
        same &= a->axis[k] == b->axis[k] && (a->axis[k] == VF_AXIS_OPEN ||
                                             (a->low[k] == b->low[k] && a->high[k] == b->high[k]));
    return same;
}

static const void *on_device(vf_tracker *t, const vf_points *points, const void *data, size_t size,
                             vf_buffer *buffer)
{
    if (points->count == 0 || t->device->status != VF_OK)
        return NULL;
    vf_accept_input(t->context, data, points->memory);
    if ((uintptr_t)data % sizeof(double) != 0)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "coordinates, ids and radii must be aligned to 8 bytes");
    if (points->memory == VF_MEMORY_GPU || !t->device->is_gpu)
        return data;
    return vf_upload(t->device, buffer, data, (size_t)points->count * size);
}

static void check_frame(vf_tracker *t, const vf_points *points)
{
    vf_device *device = t->device;
    if (points->count < 0 || points->count > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "a frame cannot have %" PRId64 " points",
                       points->count);
    if (vf_is_weighted(t) && points->count > 0 && !points->radii)
        VF_DEVICE_FAIL(
            device, VF_ERROR_INPUT,
            "the rule laguerre needs a radius for each point; points without take delaunay");
    if (t->frames > 0 && points->has_ids != t->has_ids)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "either every frame has ids, or none has");
    for (int k = 0; t->frames > 0 && k < t->config.dim; k++)
        if ((points->box.axis[k] == VF_AXIS_PERIODIC) !=
            (t->past->search.space.axis[k] == VF_AXIS_PERIODIC))
            VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                           "axis %c is periodic in one frame and not in the next", "xyz"[k]);
}

static void report_fault(vf_tracker *t, const share *faulty, int64_t first_row)
{
    const uint64_t fault = ~faulty->survey.fault;
    const int64_t row = first_row + (int64_t)(fault >> 4);
    const int k = (int)(fault >> 2 & 3);
    if (k == VF_RADIUS_AXIS)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "row %" PRId64 " has radius %g; a radius is 0 or from 1e-45 to 1e45", row,
                       faulty->faulty);
    else if ((fault & 3) == VF_POINT_OUTSIDE)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "row %" PRId64 " has %c = %.15g, outside the walled box, which runs from "
                       "%.15g to %.15g",
                       row, "xyz"[k], faulty -> faulty, faulty -> box.low[k], faulty->box.high[k]);
    else
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT, "row %" PRId64 " has %c = %g, which is %s", row,
                       "xyz"[k], faulty -> faulty,
                       (fault & 3) == VF_POINT_NOT_FINITE
                           ? "not finite"
                           : "neither 0 nor of a size from 1e-45 to 1e45");
}

static share describe_share(vf_tracker *t, const vf_point_args *a, const vf_points *points,
                            int64_t count)
{
    vf_device *device = t->device;
    share mine = {.count = count, .box = points->box, .has_ids = points->has_ids};
    vf_check_ids(device, a, vf_up_to(a->ids ? count : 0));
    vf_download(device, &mine.survey, a->survey, sizeof mine.survey);
    if (mine.survey.fault && a->given) {
        const uint64_t row = ~mine.survey.fault >> 4, axis = ~mine.survey.fault >> 2 & 3;
        vf_download(device, &mine.faulty,
                    axis == VF_RADIUS_AXIS ? a->radii + row
                                           : a->given + row * (uint64_t)t->config.dim + axis,
                    sizeof mine.faulty);
    } else if (vf_is_split(t) && a->ids && count > 0 && device->status == VF_OK) {
        vf_download(device, &mine.first_id, a->ids, sizeof mine.first_id);
        vf_download(device, &mine.last_id, a->ids + count - 1, sizeof mine.last_id);
    }
    return mine;
}

/* Sets the bounds of the frame. Returns whether its ids ascend already, over all ranks. */
static bool combine_shares(vf_tracker *t, const share *all)
{
    vf_survey bounds = {0};
    const share *previous = NULL;
    bool ascending = true;
    int64_t rows = 0;
    for (int r = 0; all && r < t->ranks.size; rows += all[r++].count) {
        if (!same_box(&all[r].box, &all[0].box, t->config.dim) || all[r].has_ids != all[0].has_ids)
            VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT, "ranks 0 and %d differ in box or has_ids", r);
        if (all[r].survey.fault)
            report_fault(t, &all[r], rows);
        for (int k = 0; k < 3; k++) {
            bounds.low[k] = VF_MAX(bounds.low[k], all[r].survey.low[k]);
            bounds.high[k] = VF_MAX(bounds.high[k], all[r].survey.high[k]);
        }
        if (all[r].count == 0)
            continue;
        ascending &= !all[r].survey.disorder && (!previous || previous->last_id < all[r].first_id);
        /* No splitter lies above the highest key, so its point must move to the last rank. */
        ascending &= all[r].last_id != UINT64_MAX;
        previous = &all[r];
    }
    for (int k = 0; k < 3; k++) {
        t->now->low[k] = bounds.high[k] ? vf_from_ordered_bits(~bounds.low[k]) : 0;
        t->now->high[k] = bounds.high[k] ? vf_from_ordered_bits(bounds.high[k]) : 0;
    }
    uint64_t next = UINT64_MAX;
    for (int r = t->ranks.size - 1; all && r >= 0; r--) {
        t->now->id_splitters[r] = next;
        next = all[r].count > 0 ? all[r].first_id : next;
    }
    return ascending;
}

static void sort_own_ids(vf_tracker *t, vf_point_args *a, int64_t count)
{
    a->sort = vf_plan_sort(t->device, &t->sorter, count, 64);
    vf_key_by_id(t->device, a, vf_up_to(count));
    vf_sort(t->device, &a->sort);
}

static void put_in_order(vf_tracker *t, const vf_sort_job *sort, vf_buffer *items, size_t size,
                         vf_buffer *spare)
{
    vf_pick_items(t->device, items->data, size, sort->sorted_values, sort->count, spare);
    const vf_buffer unsorted = *items;
    *items = *spare;
    *spare = unsorted;
}

/* Returns how many points this rank owns afterwards. */
static int64_t sort_by_id(vf_tracker *t, vf_point_args *a, int64_t count)
{
    vf_device *device = t->device;
    vf_state *now = t->now;
    const size_t point_size = (size_t)t->config.dim * sizeof(double);
    sort_own_ids(t, a, count);
    if (vf_is_split(t)) {
        vf_split_evenly(t, &a->sort, now->id_splitters);
        vf_plan_by_key(&t->router, a->ids, sizeof *a->ids, count, now->id_splitters, &t->route);
        vf_defer_swaps(&t->ranks);
        vf_send(&t->router, &t->route, a->ids, sizeof *a->ids, &now->buffers.ids);
        vf_send(&t->router, &t->route, a->centres, point_size, &now->buffers.centres);
        if (vf_is_weighted(t))
            vf_send(&t->router, &t->route, a->radii, sizeof *a->radii, &now->buffers.radii);
        vf_finish_swaps(&t->ranks);
        a->ids = now->buffers.ids.data;
        count = t->route.received;
        sort_own_ids(t, a, count);
    }
    vf_copy(device, a->ids, a->sort.sorted_keys, (size_t)count * sizeof *a->ids);
    put_in_order(t, &a->sort, &now->buffers.centres, point_size, &t->buffers.given);
    if (vf_is_weighted(t))
        put_in_order(t, &a->sort, &now->buffers.radii, sizeof *a->radii, &now->buffers.held_radii);

    vf_survey survey;
    vf_fill(device, a->survey, 0, sizeof survey);
    vf_check_ids(device, a, vf_up_to(count));
    vf_download(device, &survey, a->survey, sizeof survey);
    if (survey.disorder) {
        uint64_t key;
        vf_download(device, &key, a->ids + ~survey.disorder, sizeof key);
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "id %" PRId64 " is there twice",
                       (int64_t)VF_ID_KEY(key));
    }
    return count;
}

void vf_take_frame_of_points(vf_tracker *t, const vf_points *points)
{
    vf_device *device = t->device;
    vf_state *now = t->now;
    const int64_t dim = t->config.dim;
    check_frame(t, points);
    now->search.space = vf_make_space(t, &points->box);
    int64_t count = device->status == VF_OK ? points->count : 0;
    vf_point_args a = {.space = now->search.space,
                       .given = on_device(t, points, points->coordinates,
                                          (size_t)dim * sizeof(double), &t->buffers.given),
                       .centres = VF_RESERVE(device, &now->buffers.centres, double, dim *count),
                       .survey = VF_RESERVE(device, &t->buffers.survey, vf_survey, 0)};
    if (points->has_ids) {
        a.given_ids = on_device(t, points, points->ids, sizeof(int64_t), &t->buffers.given_ids);
        a.ids = VF_RESERVE(device, &now->buffers.ids, uint64_t, count);
    }
    if (vf_is_weighted(t)) {
        a.given_radii =
            on_device(t, points, points->radii, sizeof(double), &now->buffers.held_radii);
        a.radii = VF_RESERVE(device, &now->buffers.radii, double, count);
    }
    vf_fill(device, a.survey, 0, sizeof *a.survey);
    vf_take_points(device, &a, vf_up_to(count));

    const share mine = describe_share(t, &a, points, count);
    const bool ascending = combine_shares(t, vf_gather(&t->ranks, &mine, sizeof mine));
    if (!vf_all_well(&t->ranks))
        return;
    t->has_ids = points->has_ids;
    if (t->has_ids && !ascending)
        count = sort_by_id(t, &a, count);
    now->own = vf_up_to(count);
    const uint32_t tally = (uint32_t)count;
    vf_transfer(device, &now->counts->tally[VF_DROPLETS], &tally, sizeof tally);
}
