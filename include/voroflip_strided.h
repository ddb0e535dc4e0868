/* Fields as a simulation holds them: with halos, other quantities in between, or any axis fastest.
 */
#ifndef VOROFLIP_STRIDED_H
#define VOROFLIP_STRIDED_H

#include "voroflip.h"

#ifdef __cplusplus
extern "C" {
#endif

/** All of this rank's slab. It is read in place if its rows have no gaps and follow each other
 *  upwards in memory, as they must on a GPU. Otherwise it is copied a few rows at a time. */
typedef struct {
    const void *data; /* the slab's first site */
    vf_type type;
    vf_memory memory;
    int64_t size[3];   /* checked against the slab; in 2D, 0 or 1 along z */
    int64_t stride[3]; /* bytes from one site to the next along x, y and z, of any sign */
} vf_strided;

/** As vf_tracker_step. Collective. */
vf_status vf_tracker_step_strided(vf_tracker *tracker, const vf_strided *field, vf_frame *frame);

/** As vf_tracker_put_mask. Not collective. */
vf_status vf_tracker_put_mask_strided(vf_tracker *tracker, const vf_strided *mask);

/** As vf_tracker_sample. Collective. */
vf_status vf_tracker_sample_strided(vf_tracker *tracker, const char *name, const vf_strided *field);

#ifdef __cplusplus
}
#endif

#endif
