/* Labels the droplets of one field, without linking or following them. */
#ifndef VOROFLIP_LABEL_H
#define VOROFLIP_LABEL_H

#include "voroflip.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Writes what vf_tracker_labels would after a frame of `field`, on this rank alone, and counts the
 *  droplets. `field` and `mask` hold all rows; `mask` may be NULL. */
vf_status vf_label(vf_context *context, const vf_tracker_config *config, const vf_field *field,
                   const vf_field *mask, int32_t *labels, vf_memory memory, int64_t *droplets);

#ifdef __cplusplus
}
#endif

#endif
