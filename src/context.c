/* Chooses and opens a rank's device. */
#include "context.h"

#include "gpu.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

/* Ranks that are not bound to cores all see the whole machine, and must share it. */
static int default_threads(const vf_exchange *exchange)
{
    const int available = omp_get_max_threads();
    if (getenv("OMP_NUM_THREADS"))
        return available;
    const int share = (int)(sysconf(_SC_NPROCESSORS_ONLN) / VF_MAX(exchange->node_size, 1));
    return VF_MAX(1, VF_MIN(available, share));
}

/* Returns the ordinal of the GPU, or -1 if the ranks are to use their CPUs. Collective. */
static int open_gpu(vf_context *context, const vf_context_config *config)
{
    const char *why = "voroflip was built without CUDA";
    int count = 0, ordinal = -1;
    if (config->device == VF_DEVICE_CPU) {
        why = "another rank asks for the CPU";
    } else {
        VF_IF_CUDA(count = vf_gpu_count(&why));
    }
    const vf_status found =
        vf_agree(context->exchange,
                 count > 0 ? VF_OK : vf_fail(VF_ERROR_DEVICE, "no GPU can be used: %s", why));
    if (found != VF_OK) {
        if (config->device == VF_DEVICE_GPU || found != VF_ERROR_DEVICE)
            context->device.status = found;
        return -1;
    }
    if (!config->keep_current_gpu && count > 0)
        ordinal = context->exchange->node_rank % count;
    VF_IF_CUDA(ordinal = vf_gpu_open(&context->device, ordinal, config->stream));
    return ordinal;
}

static vf_status open_devices(vf_context *context, const vf_context_config *config)
{
    const vf_exchange *exchange = context->exchange;
    const int threads = config->threads ? config->threads : default_threads(exchange);
    vf_cpu_open(&context->host, threads);
    vf_cpu_open(&context->device, threads);
    context->device.memory_limit = config->memory_limit;
    context->gpu = open_gpu(context, config);
    const vf_status status = vf_agree(exchange, context->device.status);
    if (status != VF_OK)
        return status;
    vf_enter(context);
    context->device.status = exchange->use_gpu(exchange->state, context->gpu, &context->direct);
    return vf_agree(exchange, vf_leave(context));
}

vf_status vf_context_create(const vf_context_config *config, vf_context **context)
{
    enum { MOST_THREADS = 4096 };
    const vf_context_config chosen = config ? *config : (vf_context_config){0};
    const vf_exchange *exchange = chosen.exchange ? chosen.exchange : vf_exchange_alone();
    vf_context *made = calloc(1, sizeof *made);
    vf_status status = VF_OK;
    if (!context)
        status = vf_fail(VF_ERROR_INPUT, "vf_context_create needs a place for the context");
    else if ((unsigned)chosen.device > VF_DEVICE_GPU)
        status = vf_fail(VF_ERROR_INPUT, "device %d is not auto, CPU or GPU", (int)chosen.device);
    else if (chosen.threads < 0 || chosen.threads > MOST_THREADS)
        status = vf_fail(VF_ERROR_INPUT, "threads must be from 0 to %d, not %d", MOST_THREADS,
                         chosen.threads);
    else if (!made)
        status = vf_fail(VF_ERROR_MEMORY, "too little memory for a context");
    status = vf_agree(exchange, status);
    if (status == VF_OK && made) {
        made->exchange = exchange;
        status = open_devices(made, &chosen);
    }
    if (context)
        *context = status == VF_OK ? made : NULL;
    if (status != VF_OK || !context)
        vf_context_destroy(made);
    return status;
}

void vf_context_destroy(vf_context *context)
{
    if (!context)
        return;
    vf_tracker_destroy(context->triangulator);
    vf_release(vf_enter(context), &context->device.scratch);
    if (context->staging)
        context->device.gpu->unpin(context->staging);
    vf_release(&context->host, &context->host.scratch);
    vf_leave(context);
    if (context->device.is_gpu)
        context->device.gpu->close(&context->device);
    free(context);
}

vf_context_info vf_context_describe(const vf_context *context)
{
    if (!context)
        return (vf_context_info){.device_name = "", .transport = "none"};
    const char *carrier = context->direct ? "NCCL" : "MPI";
    return (vf_context_info){
        .device = context->device.is_gpu ? VF_DEVICE_GPU : VF_DEVICE_CPU,
        .device_name = context->device.name,
        .transport = context->exchange->size == 1 ? "none" : carrier,
        .rank = context->exchange->rank,
        .ranks = context->exchange->size,
        .threads = context->host.threads,
        .peak_bytes = context->device.peak_bytes,
    };
}

vf_device *vf_enter(vf_context *context)
{
    context->device.status = context->host.status = VF_OK;
    if (context->device.is_gpu)
        context->device.gpu->enter(&context->device);
    return &context->device;
}

vf_status vf_leave(vf_context *context)
{
    if (context->device.is_gpu)
        context->device.gpu->leave(&context->device);
    return context->device.status != VF_OK ? context->device.status : context->host.status;
}

void vf_accept_input(vf_context *context, const void *data, vf_memory memory)
{
    vf_device *device = &context->device;
    if (!data)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the input's data pointer is NULL");
    else if (memory == VF_MEMORY_HOST)
        return;
    else if (memory != VF_MEMORY_GPU)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "memory %d is neither host nor GPU", (int)memory);
    else if (!device->is_gpu)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "the input is in GPU memory, but the context runs on the CPU");
    else if (!device->gpu->can_read(device, data))
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the input is not in the memory of this rank's GPU");
    else
        device->gpu->await_input(device);
}

void vf_bring_to_host(vf_context *context, void *to, const void *from, size_t bytes)
{
    enum { STAGING_BYTES = 16 << 20 };
    vf_device *device = &context->device;
    /* The driver's own way is as good for a little, but copies and faults pages in on one thread.
     */
    if (!device->is_gpu || bytes < STAGING_BYTES / 4) {
        vf_transfer(device, to, from, bytes);
        return;
    }
    if (!context->staging)
        context->staging = device->gpu->pin(device, STAGING_BYTES);
    for (size_t done = 0; done < bytes && device->status == VF_OK; done += STAGING_BYTES) {
        const size_t part = VF_MIN(bytes - done, STAGING_BYTES);
        vf_transfer(device, context->staging, (const char *)from + done, part);
        vf_copy(&context->host, (char *)to + done, context->staging, part);
    }
}
