/* The layout of DLPack 1.x, which Debian 12's header is too old to have. */
#ifndef VF_PYTHON_DLPACK_H
#define VF_PYTHON_DLPACK_H

#include <stdint.h>

enum { DL_MAJOR_VERSION = 1, DL_READ_ONLY = 1, DL_COPIED = 2 };
enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BOOL = 6 };

typedef struct {
    void *data;
    int32_t device_type, device_id;
    int32_t axes;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in values; NULL means C order */
    uint64_t byte_offset;
} dl_tensor;

/** What a capsule named "dltensor" holds. */
typedef struct dl_managed {
    dl_tensor tensor;
    void *manager;
    void (*deleter)(struct dl_managed *self);
} dl_managed;

/** What one named "dltensor_versioned" does. */
typedef struct dl_versioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

#endif
