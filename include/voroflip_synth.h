/* Seeded input for tests and benchmarks: a flowing foam with planted events, and sets of points.
 * The bits depend on the config and the frame alone. No call here is collective. */
#ifndef VOROFLIP_SYNTH_H
#define VOROFLIP_SYNTH_H

#include "voroflip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Foam ---- */

/** All but the first are fast foams, in which only the droplets are planted, and not the links. */
typedef enum {
    VF_FLOW_GENTLE = 0, /* a slow drift, with planted swaps */
    VF_FLOW_DRIFT,      /* as one body, obliquely */
    VF_FLOW_SHEAR,      /* along x, in proportion to y, with a Lees-Edwards seam */
    VF_FLOW_WAVE,       /* along x, as the sine of y, with plain seams */
    VF_FLOW_ROTATE,     /* a disc, or a cylinder along z, turns as one body in an empty box */
    VF_FLOW_VORTEX      /* the same disc turns fastest in its middle, and rests at its rim */
} vf_flow;

/** A foam of floats, periodic along every axis. Droplets hold 0.5 to 1 and the rest -1. */
typedef struct {
    int dim; /* 2 or 3 */
    int64_t size[3];
    double spacing; /* at least 6; there is about one droplet for each spacing^dim sites */
    uint64_t seed;
    vf_flow flow;
    double move; /* of a fast foam's fastest droplets, in spacings a frame; default 2 */
} vf_foam_config;

/** One t1 event. Every point is wrapped into the box, and is within VF_FOAM_BLUR of what the
 *  sites give. */
typedef struct {
    double place[3];
    double lost[2][3], gained[2][3]; /* the centres of each link's droplets */
} vf_foam_swap;

#define VF_FOAM_BLUR 0.25

typedef struct vf_foam vf_foam;

vf_status vf_foam_create(vf_context *context, const vf_foam_config *config, vf_foam **foam);
void vf_foam_destroy(vf_foam *foam);

/** Writes rows [first_row, first_row + rows) of a frame, numbered as in vf_field, with no gaps.
 *  The values are complete when the call returns. */
vf_status vf_foam_render(vf_foam *foam, int64_t frame, int64_t first_row, int64_t rows,
                         float *values, vf_memory memory);

/** The counts that a tracker must find if it has seen every frame from 0. Frames are never
 *  negative, here or below. Of a fast foam only `droplets` is known, and the rest are 0. */
vf_frame vf_foam_counts(const vf_foam *foam, int64_t frame);

/** Writes the centres of the vf_foam_counts(foam, frame).droplets droplets, wrapped into the box.
 *  A droplet has the same row, its id, in every frame. */
void vf_foam_centres(const vf_foam *foam, int64_t frame, double (*centres)[3]);

/** The `xy` that vf_tracker_shear needs before this frame: 0 unless the flow is VF_FLOW_SHEAR. */
double vf_foam_shear(const vf_foam *foam, int64_t frame);

/** Writes the vf_foam_counts(foam, frame).events swaps that lead from the frame before. */
void vf_foam_swaps(const vf_foam *foam, int64_t frame, vf_foam_swap *swaps);

/** Fails, naming the first difference, unless a tracker found what was planted. `events` holds
 *  this rank's events of that frame, or is NULL to compare the counts alone. */
vf_status vf_foam_check(const vf_foam *foam, const vf_frame *found, const vf_table *events);

/* ---- Points ---- */

typedef enum {
    VF_CLOUD_UNIFORM = 0, /* in the unit square or cube */
    VF_CLOUD_GAUSSIAN,    /* with deviation 1 */
    VF_CLOUD_SHELL,       /* at distances from 0.95 to 1 */
    VF_CLOUD_GRID,        /* with step 0.1, filled in raster order */
    VF_CLOUD_CLUSTERS     /* 100 Gaussian clusters with deviation 0.0001, uniformly placed */
} vf_cloud_kind;

/** Frame 0 has the distribution. Each point then moves in a straight line, by up to about a
 *  hundredth of the distance between neighbours a frame. */
typedef struct {
    int dim; /* 2 or 3 */
    int64_t count;
    vf_cloud_kind kind;
    uint64_t seed;
} vf_cloud;

/** Writes points [first, first + count) of a frame, and their numbers unless `ids` is NULL. */
vf_status vf_cloud_render(vf_context *context, const vf_cloud *cloud, int64_t frame, int64_t first,
                          int64_t count, double *coordinates, int64_t *ids, vf_memory memory);

/* ---- Input that stays on the context's device ---- */

typedef struct {
    void *data;
    size_t bytes;
    vf_memory memory;
} vf_resident;

/** The bytes count in the context's peak_bytes. Release with vf_resident_destroy. */
vf_status vf_resident_create(vf_context *context, size_t bytes, vf_resident *resident);
void vf_resident_destroy(vf_context *context, vf_resident *resident);

/** Times one bare read of all the bytes, on the device's own clock. */
vf_status vf_resident_time_read(vf_context *context, const vf_resident *resident, double *ms);

/** Copies all the bytes to host memory. */
vf_status vf_resident_fetch(vf_context *context, const vf_resident *resident, void *host);

#ifdef __cplusplus
}
#endif

#endif
