/* Puts test input into GPU memory, as a simulation would. */
#include "gpu_memory.h"

#include "harness.h"

#ifdef VF_WITH_CUDA

#include <cuda_runtime_api.h>
#include <string.h>
#include <unistd.h>

#define require_cuda(call)                                                                         \
    require((call) == cudaSuccess, "%s", cudaGetErrorString(cudaGetLastError()))

static cudaStream_t upload_stream;
static struct {
    void *pinned, *device;
    size_t bytes;
} slots[GPU_SLOTS];

bool gpu_start(void **stream)
{
    if (cudaStreamCreateWithFlags(&upload_stream, cudaStreamNonBlocking) != cudaSuccess)
        return false;
    *stream = upload_stream;
    return true;
}

static void dawdle(void *unused)
{
    (void)unused;
    usleep(500);
}

const void *gpu_upload(int slot, const void *data, size_t bytes)
{
    require_cuda(cudaStreamSynchronize(upload_stream));
    if (bytes >= slots[slot].bytes) {
        require_cuda(cudaFree(slots[slot].device));
        require_cuda(cudaFreeHost(slots[slot].pinned));
        slots[slot].bytes = 2 * bytes + 1;
        require_cuda(cudaMalloc(&slots[slot].device, slots[slot].bytes));
        require_cuda(cudaMallocHost(&slots[slot].pinned, slots[slot].bytes));
    }
    memcpy(slots[slot].pinned, data, bytes);
    require_cuda(cudaMemsetAsync(slots[slot].device, 0x7f, slots[slot].bytes, upload_stream));
    require_cuda(cudaLaunchHostFunc(upload_stream, dawdle, NULL));
    require_cuda(cudaMemcpyAsync(slots[slot].device, slots[slot].pinned, bytes,
                                 cudaMemcpyHostToDevice, upload_stream));
    return slots[slot].device;
}

#else

bool gpu_start(void **stream)
{
    *stream = NULL;
    return false;
}

const void *gpu_upload(int slot, const void *data, size_t bytes)
{
    stop_test(__FILE__, __LINE__, "a build without CUDA cannot put %zu bytes at %p in GPU slot %d",
              bytes, data, slot);
}

#endif
