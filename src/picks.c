/* Picks items and rows out of device memory. */
#include "picks.h"
#include "route.h"
#include "tally.h"

const void *vf_upload(vf_device *device, vf_buffer *buffer, const void *data, size_t bytes)
{
    void *copy = vf_reserve_bytes(device, buffer, bytes + 1);
    vf_transfer(device, copy, data, bytes);
    return copy;
}

void *vf_pick_items(vf_device *device, const void *items, size_t size, const uint32_t *picks,
                    int64_t count, vf_buffer *out)
{
    const vf_gather_args args = {.from = items,
                                 .picks = picks,
                                 .to = vf_reserve_bytes(device, out, ((size_t)count + 1) * size),
                                 .words = (uint32_t)(size / 4)};
    vf_gather_items(device, &args, vf_up_to(count));
    return args.to;
}

void vf_pick_rows(vf_device *device, vf_rows rows, const uint32_t *picks, int64_t count,
                  vf_rows out)
{
    vf_gather_args args = {.from = rows.items->data,
                           .picks = picks,
                           .words = (uint32_t)(rows.size / 4),
                           .from_offsets = rows.offsets->data,
                           .to_offsets = VF_RESERVE(device, out.offsets, uint32_t, count)};
    vf_measure_rows(device, &args, vf_up_to(count));
    const size_t items = vf_scan_total(device, args.to_offsets, vf_up_to(count));
    args.to = vf_reserve_bytes(device, out.items, (items + 1) * rows.size);
    vf_gather_rows(device, &args, vf_up_to(count));
}
