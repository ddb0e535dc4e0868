/* Device memory that is reused from frame to frame, and copies to and from it. */
#ifndef VF_BUFFER_H
#define VF_BUFFER_H

#include "device.h"

/* Room for `count` values, and for the one more that a scan writes. */
#define VF_RESERVE(device, buffer, type, count)                                                    \
    ((type *)vf_reserve_bytes(device, buffer, ((size_t)(count) + 1) * sizeof(type)))

/* Grows a buffer to `bytes`, keeping its first `kept`. */
void *vf_extend_bytes(vf_device *device, vf_buffer *buffer, size_t kept, size_t bytes);

/* Releases a struct whose members are all buffers. */
void vf_release_all(vf_device *device, void *buffers, size_t size);

void vf_fill(vf_device *device, void *to, int byte, size_t bytes);
void vf_copy(vf_device *device, void *to, const void *from, size_t bytes);
void vf_wait(vf_device *device);

/* A copy that has finished when it returns. */
void vf_transfer(vf_device *device, void *to, const void *from, size_t bytes);
/* The same, to the host. It gives zeros if the device has failed. */
void vf_download(vf_device *device, void *to, const void *from, size_t bytes);

void vf_scan(vf_device *device, uint32_t *values, vf_range range, uint32_t *total);

typedef struct {
    vf_buffer keys, values, sorted_keys, sorted_values;
} vf_sorter;

/* A job whose keys and values the caller fills before vf_sort. */
vf_sort_job vf_plan_sort(vf_device *device, vf_sorter *sorter, int64_t count, int bits);
void vf_sort(vf_device *device, const vf_sort_job *job);

/* The bits needed to hold every value up to `largest`. */
int vf_bits_for(int64_t largest);

/* Sets the device's status, unless it has failed already. */
#define VF_DEVICE_FAIL(device, ...)                                                                \
    ((void)((device)->status == VF_OK && ((device)->status = vf_fail(__VA_ARGS__))))

#endif
