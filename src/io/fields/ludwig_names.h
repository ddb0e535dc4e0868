/* The names of Ludwig's files. */
#ifndef VF_IO_FIELDS_LUDWIG_NAMES_H
#define VF_IO_FIELDS_LUDWIG_NAMES_H

#include "voroflip.h"

typedef enum {
    VF_LUDWIG_DATA,     /* phi-000010000.001-002 */
    VF_LUDWIG_JSON,     /* phi-metadata.001-002 */
    VF_LUDWIG_OLD_META, /* phi.002-001.meta */
} vf_ludwig_kind;

typedef struct {
    vf_ludwig_kind kind;
    int stub_bytes;  /* of the path, up to the end of "phi" */
    int step_digits; /* 0 in the name of metadata */
    int64_t step;
    int part, parts; /* old versions put `parts` first, but it is never the smaller */
} vf_ludwig_name;

/** False if Ludwig gives no file such a name. */
bool vf_parse_ludwig_name(const char *path, vf_ludwig_name *name);

#endif
