/* The memory that synthetic input is written to. */
#include "synth.h"

vf_device *vf_enter_to_write(vf_context *context, const void *data, vf_memory memory)
{
    vf_device *device = vf_enter(context);
    vf_accept_input(context, data, memory);
    return memory == VF_MEMORY_HOST && device->is_gpu && vf_running(device) ? &context->host
                                                                            : device;
}

vf_status vf_resident_create(vf_context *context, size_t bytes, vf_resident *resident)
{
    if (!context || !resident)
        return vf_fail(VF_ERROR_INPUT, "vf_resident_create needs a context and a result");
    vf_device *device = vf_enter(context);
    vf_buffer buffer = {0};
    vf_reserve_bytes(device, &buffer, bytes);
    *resident =
        (vf_resident){buffer.data, buffer.bytes, device->is_gpu ? VF_MEMORY_GPU : VF_MEMORY_HOST};
    return vf_leave(context);
}

void vf_resident_destroy(vf_context *context, vf_resident *resident)
{
    if (!context || !resident)
        return;
    vf_release(vf_enter(context), &(vf_buffer){resident->data, resident->bytes});
    vf_leave(context);
    *resident = (vf_resident){0};
}

vf_status vf_resident_time_read(vf_context *context, const vf_resident *resident, double *ms)
{
    if (!context || !resident || !ms)
        return vf_fail(VF_ERROR_INPUT, "vf_resident_time_read needs a context, input and a result");
    vf_device *device = vf_enter(context);
    device->backend->mark(device, 0);
    if (resident->bytes > 0)
        device->backend->read(device, resident->data, resident->bytes);
    device->backend->mark(device, 1);
    vf_wait(device);
    *ms = device->backend->between(device, 0, 1);
    return vf_leave(context);
}

vf_status vf_resident_fetch(vf_context *context, const vf_resident *resident, void *host)
{
    if (!context || !resident || !host)
        return vf_fail(VF_ERROR_INPUT, "vf_resident_fetch needs a context, input and a result");
    vf_download(vf_enter(context), host, resident->data, resident->bytes);
    return vf_leave(context);
}
