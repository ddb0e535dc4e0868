/* Device memory that is reused from frame to frame, and copies to and from it. */
#include "buffer.h"

static void *allocate(vf_device *device, size_t bytes)
{
    const bool allowed = !device->memory_limit || device->bytes + bytes <= device->memory_limit;
    void *data = allowed ? device->backend->allocate(device, bytes) : NULL;
    if (!data) {
        VF_DEVICE_FAIL(device, VF_ERROR_MEMORY,
                       "too little memory on %s: %.6g MB more are needed beside the %.6g MB in "
                       "use%s; use more ranks or a larger device",
                       device->name, (double)bytes / 1e6, (double)device->bytes / 1e6,
                       allowed ? "" : ", which exceeds the memory limit");
        return NULL;
    }
    device->bytes += bytes;
    device->peak_bytes = VF_MAX(device->peak_bytes, device->bytes);
    return data;
}

void vf_release(vf_device *device, vf_buffer *buffer)
{
    if (!buffer->data)
        return;
    device->backend->release(device, buffer->data);
    device->bytes -= buffer->bytes;
    device->generation++;
    *buffer = (vf_buffer){0};
}

void vf_release_all(vf_device *device, void *buffers, size_t size)
{
    for (size_t i = 0; i < size / sizeof(vf_buffer); i++)
        vf_release(device, (vf_buffer *)buffers + i);
}

void *vf_extend_bytes(vf_device *device, vf_buffer *buffer, size_t kept, size_t bytes)
{
    if (bytes <= buffer->bytes || device->status != VF_OK)
        return buffer->data;
    /* What has grown once will grow again. */
    if (buffer->data)
        bytes += bytes / 8;
    if (kept == 0)
        vf_release(device, buffer);
    void *data = allocate(device, bytes);
    if (!data)
        return buffer->data;
    vf_copy(device, data, buffer->data, kept);
    vf_release(device, buffer);
    *buffer = (vf_buffer){data, bytes};
    return data;
}

void *vf_reserve_bytes(vf_device *device, vf_buffer *buffer, size_t bytes)
{
    return vf_extend_bytes(device, buffer, 0, bytes);
}

void vf_fill(vf_device *device, void *to, int byte, size_t bytes)
{
    if (vf_running(device) && bytes > 0)
        device->backend->fill(device, to, byte, bytes);
}

void vf_copy(vf_device *device, void *to, const void *from, size_t bytes)
{
    if (vf_running(device) && bytes > 0)
        device->backend->copy(device, to, from, bytes);
}

void vf_wait(vf_device *device)
{
    device->backend->wait(device);
}

void vf_transfer(vf_device *device, void *to, const void *from, size_t bytes)
{
    vf_copy(device, to, from, bytes);
    vf_wait(device);
}

void vf_download(vf_device *device, void *to, const void *from, size_t bytes)
{
    vf_transfer(device, to, from, bytes);
    if (device->status != VF_OK && to)
        memset(to, 0, bytes);
}

void vf_scan(vf_device *device, uint32_t *values, vf_range range, uint32_t *total)
{
    if (device->status == VF_OK)
        device->backend->scan(device, values, range, total);
}

vf_sort_job vf_plan_sort(vf_device *device, vf_sorter *sorter, int64_t count, int bits)
{
    return (vf_sort_job){
        .keys = VF_RESERVE(device, &sorter->keys, uint64_t, count),
        .sorted_keys = VF_RESERVE(device, &sorter->sorted_keys, uint64_t, count),
        .values = VF_RESERVE(device, &sorter->values, uint32_t, count),
        .sorted_values = VF_RESERVE(device, &sorter->sorted_values, uint32_t, count),
        .count = count,
        .bits = bits,
    };
}

void vf_sort(vf_device *device, const vf_sort_job *job)
{
    if (device->status == VF_OK && job->count > 0)
        device->backend->sort(device, job);
}

int vf_bits_for(int64_t largest)
{
    return vf_highest_bit((uint64_t)largest | 1) + 1;
}
