/* Times vf_triangulate, and checks the topology of its mesh. */
#include "cli/bench.h"

#include "io/try.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

enum { IN_MESH = 1, ON_HULL = 2 };

static bool holds(const int32_t *values, int count, int64_t wanted)
{
    for (int i = 0; i < count; i++)
        if (values[i] == wanted)
            return true;
    return false;
}

/* Whether the simplex opposite a corner has the other corners, and points back. */
static bool is_mutual(const vf_mesh *mesh, int corners, int64_t simplex, int corner)
{
    const int64_t other = mesh->neighbours[simplex * corners + corner];
    bool mutual = holds(mesh->neighbours + other * corners, corners, simplex);
    for (int c = 0; c < corners && mutual; c++)
        mutual = holds(mesh->simplices + other * corners, corners,
                       mesh->simplices[simplex * corners + c]) == (c != corner);
    return mutual;
}

/* `roles` holds a zero for each point. */
static vf_status check_mesh(const vf_mesh *mesh, const vf_cloud *cloud, uint8_t *roles)
{
    const int corners = cloud->dim + 1;
    int64_t hull_facets = 0, used = 0, hull_points = 0, one_sided = 0;
    for (int64_t i = 0; i < mesh->simplex_count * corners; i++) {
        roles[mesh->simplices[i]] |= IN_MESH;
        if (mesh->neighbours[i] >= 0)
            continue;
        hull_facets++;
        for (int c = 1; c < corners; c++)
            roles[mesh->simplices[i - i % corners + (i + c) % corners]] |= ON_HULL;
    }
    for (int64_t point = 0; point < cloud->count; point++) {
        used += (roles[point] & IN_MESH) != 0;
        hull_points += (roles[point] & ON_HULL) != 0;
    }
#pragma omp parallel for reduction(+ : one_sided)
    for (int64_t simplex = 0; simplex < mesh->simplex_count; simplex++)
        for (int c = 0; c < corners; c++)
            one_sided += mesh->neighbours[simplex * corners + c] >= 0 &&
                         !is_mutual(mesh, corners, simplex, c);

    if (used != cloud->count - mesh->merged)
        return BENCH_WRONG("the mesh has %" PRId64 " of %" PRId64 " points", used, cloud->count);
    if (one_sided > 0)
        return BENCH_WRONG("%" PRId64 " facets do not match their neighbours", one_sided);
    /* A triangulated disc in 2D, and a hull that is a sphere in 3D. */
    if (cloud->dim == 2 ? mesh->simplex_count != 2 * used - 2 - hull_facets
                        : hull_facets != 2 * hull_points - 4)
        return BENCH_WRONG("the mesh breaks Euler's relation");
    return VF_OK;
}

vf_status bench_mesh(const bench_job *job, bench_result *result)
{
    const vf_cloud *cloud = &job->input.cloud;
    double ms[1 + BENCH_MOST_FRAMES] = {0};
    vf_mesh mesh = {0};
    for (int64_t run = 0; run <= job->frames; run++) {
        vf_mesh_free(&mesh);
        const double start = omp_get_wtime();
        TRY(vf_triangulate(job->context, cloud->dim, job->values.data, cloud->count,
                           job->values.memory, &mesh));
        ms[run] = 1e3 * (omp_get_wtime() - start);
    }
    *result = (bench_result){.droplets = cloud->count,
                             .simplices = mesh.simplex_count,
                             .first_ms = ms[0],
                             .frame_ms = bench_median(ms + 1, job->frames)};
    uint8_t *roles = calloc((size_t)cloud->count, 1);
    const vf_status status = roles ? check_mesh(&mesh, cloud, roles) : vf_out_of_memory();
    free(roles);
    vf_mesh_free(&mesh);
    TRY(status);
    return bench_peak_bytes(job, &result->peak_bytes);
}
