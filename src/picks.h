/* Picks items and rows out of device memory. No call is collective. */
#ifndef VF_PICKS_H
#define VF_PICKS_H

#include "buffer.h"

/* Rows of items in compressed sparse form. */
typedef struct {
    vf_buffer *offsets, *items;
    size_t size;
} vf_rows;

void *vf_pick_items(vf_device *device, const void *items, size_t size, const uint32_t *picks,
                    int64_t count, vf_buffer *out);
void vf_pick_rows(vf_device *device, vf_rows rows, const uint32_t *picks, int64_t count,
                  vf_rows out);
const void *vf_upload(vf_device *device, vf_buffer *buffer, const void *data, size_t bytes);

#endif
