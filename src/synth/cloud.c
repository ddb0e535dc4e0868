/* Renders synthetic points. */
#include "synth.h"
#include "synth_cloud.h"

#include <inttypes.h>

#define MOST_POINTS ((int64_t)1 << 48)

static int64_t grid_side(const vf_cloud *cloud)
{
    int64_t side = (int64_t)pow((double)cloud->count, 1.0 / cloud->dim);
    while (side * side * (cloud->dim == 3 ? side : 1) < cloud->count)
        side++;
    return side;
}

vf_status vf_cloud_render(vf_context *context, const vf_cloud *cloud, int64_t frame, int64_t first,
                          int64_t count, double *coordinates, int64_t *ids, vf_memory memory)
{
    if (!context || !cloud || frame < 0)
        return vf_fail(VF_ERROR_INPUT, "vf_cloud_render needs a context, a cloud and a frame");
    if (cloud->dim != 2 && cloud->dim != 3)
        return vf_fail(VF_ERROR_INPUT, "a cloud has 2 or 3 dimensions, not %d", cloud->dim);
    if ((unsigned)cloud->kind > VF_CLOUD_CLUSTERS)
        return vf_fail(VF_ERROR_INPUT, "there is no kind of cloud %d", (int)cloud->kind);
    if (cloud->count < 0 || cloud->count > MOST_POINTS)
        return vf_fail(VF_ERROR_INPUT, "a cloud has 0 to %" PRId64 " points, not %" PRId64,
                       MOST_POINTS, cloud->count);
    if (first < 0 || count < 0 || count > cloud->count - first)
        return vf_fail(VF_ERROR_INPUT,
                       "%" PRId64 " points from point %" PRId64
                       " are not among the cloud's %" PRId64,
                       count, first, cloud->count);
    if (count == 0)
        return VF_OK;
    vf_device *device = vf_enter_to_write(context, coordinates, memory);
    const vf_cloud_args args = {*cloud, grid_side(cloud), frame, first, coordinates, ids};
    vf_cloud_place(device, &args, vf_up_to(count));
    vf_wait(device);
    return vf_leave(context);
}
