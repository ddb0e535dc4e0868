/* What Ludwig's metadata says of one part of a frame. */
#ifndef VF_IO_FIELDS_LUDWIG_METADATA_H
#define VF_IO_FIELDS_LUDWIG_METADATA_H

#include "io/fields/mosaic.h"

typedef struct {
    int64_t size[3];    /* of the whole system */
    int64_t site_bytes; /* of all values at a site */
    int64_t planes;     /* of Lees-Edwards */
    vf_type type;       /* if the file is binary */
    bool big_endian;
    vf_mosaic blocks; /* the boxes of the part: one, or one for each rank that wrote into it */
} vf_ludwig_metadata;

/** Reads either kind from an open file, into zeroed metadata. Release its `blocks` in any case. */
vf_status vf_read_ludwig_metadata(const vf_source *file, vf_ludwig_metadata *metadata);

#endif
