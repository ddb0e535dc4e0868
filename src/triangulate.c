/* The Delaunay triangulation, from the same stars as the links. */
#include "mesh.h"
#include "tracker.h"

#include <stdlib.h>

static int32_t *to_host(vf_context *context, const int32_t *values, int64_t count)
{
    const size_t bytes = (size_t)count * sizeof *values;
    int32_t *copy = context->host.backend->allocate(&context->host, bytes + 1);
    if (!copy)
        VF_DEVICE_FAIL(&context->device, VF_ERROR_MEMORY, "too little host memory for the mesh");
    vf_bring_to_host(context, copy, values, bytes);
    return copy;
}

static void build_mesh(vf_tracker *t, vf_mesh *mesh)
{
    vf_device *device = t->device;
    const vf_state *now = t->now;
    const int dim = t->config.dim;
    mesh->simplex_count = now->link_ends.bound / (dim - 1);
    const int64_t corners = mesh->simplex_count * (dim + 1);
    if (corners > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the mesh would have over 2^31 corners");
    vf_mesh_args a = {.dim = dim,
                      .offsets = now->graph.offsets.data,
                      .rows = now->graph.links.data,
                      .stars = now->graph.stars.data,
                      .simplices = VF_RESERVE(device, &t->buffers.rows, int32_t, corners),
                      .neighbours = VF_RESERVE(device, &t->buffers.numbers, int32_t, corners),
                      .twins = VF_RESERVE(device, &t->buffers.places, int32_t, now->own.bound),
                      .counts = now->counts,
                      .facet_room = (uint64_t)(corners + corners / 4 + 1),
                      .corner_count = (uint64_t)corners};
    a.facets = VF_RESERVE(device, &t->buffers.keys, uint32_t, a.facet_room);
    vf_fill(device, a.neighbours, 0xff, (size_t)corners * sizeof *a.neighbours);
    vf_fill(device, a.facets, 0xff, a.facet_room * sizeof *a.facets);
    vf_list_simplices(device, &a, now->own);
    vf_join_facets(device, &a, vf_up_to(corners));
    if (device->status != VF_OK)
        return;
    mesh->simplices = to_host(t->context, a.simplices, corners);
    mesh->neighbours = to_host(t->context, a.neighbours, corners);
    mesh->twins = to_host(t->context, a.twins, now->own.bound);
    vf_download(device, &mesh->merged, &now->counts->coincident, sizeof mesh->merged);
}

static void forget_triangulator(vf_context *context)
{
    vf_tracker_destroy(context->triangulator);
    context->triangulator = NULL;
}

vf_status vf_triangulate(vf_context *context, int dim, const double *coordinates, int64_t count,
                         vf_memory memory, vf_mesh *mesh)
{
    if (!context || !mesh)
        return vf_fail(VF_ERROR_INPUT, "a triangulation needs a context and a place for the mesh");
    *mesh = (vf_mesh){0};
    if (context->triangulator && context->triangulator->config.dim != dim)
        forget_triangulator(context);
    vf_status status = VF_OK;
    if (!context->triangulator)
        status = vf_tracker_open(context, vf_exchange_alone(), &(vf_tracker_config){.dim = dim},
                                 &context->triangulator);
    if (status != VF_OK)
        return status;
    vf_tracker *t = context->triangulator;
    vf_enter(context);
    t->as_simplices = true;
    vf_clear_counts(t);
    vf_take_frame_of_points(
        t, &(vf_points){.coordinates = coordinates, .count = count, .memory = memory});
    vf_number_droplets(t);
    vf_link_droplets(t);
    build_mesh(t, mesh);
    status = vf_leave(context);
    if (status != VF_OK) {
        forget_triangulator(context);
        vf_mesh_free(mesh);
    }
    return status;
}

void vf_mesh_free(vf_mesh *mesh)
{
    if (!mesh)
        return;
    free(mesh->simplices);
    free(mesh->neighbours);
    free(mesh->twins);
    *mesh = (vf_mesh){0};
}
