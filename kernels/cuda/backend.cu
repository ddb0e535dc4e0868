/* A GPU as a device: memory, its stream, clocks and recorded frames. */
#include "launch.cuh"

#include <cstdio>
#include <cstdlib>
#include <cuda.h>

/* Before CUDA 12.3 a recording cannot hold a kernel that starts early. */
#define EARLY_STARTS_SINCE 12030

struct vf_gpu_state {
    int ordinal, callers_ordinal;
    bool starts_early; /* the kernels in use were compiled to wait for earlier ones */
    cudaStream_t input_stream, other_stream;
    cudaEvent_t input_ready, junction, marks[VF_MARKS];
};

static cudaStream_t stream_of(const vf_device *device)
{
    return (cudaStream_t)device->stream;
}

void vf_gpu_check(vf_device *device, int error, const char *doing)
{
    if (error == cudaSuccess)
        return;
    (void)cudaGetLastError();
    if (device->status == VF_OK)
        device->status = vf_fail(
            error == cudaErrorMemoryAllocation ? VF_ERROR_MEMORY : VF_ERROR_DEVICE,
            "%s failed in %s: %s", device->name, doing, cudaGetErrorString((cudaError_t)error));
}

#define CHECK(call) vf_gpu_check(device, call, __func__)

static void *allocate(vf_device *device, size_t bytes)
{
    void *memory = nullptr;
    const cudaError_t error = cudaMalloc(&memory, bytes);
    /* The caller words the message about memory. */
    if (error == cudaErrorMemoryAllocation)
        (void)cudaGetLastError();
    else
        CHECK(error);
    return error == cudaSuccess ? memory : nullptr;
}

static void wait(vf_device *device)
{
    CHECK(cudaStreamSynchronize(stream_of(device)));
}

static void release(vf_device *device, void *memory)
{
    wait(device);
    CHECK(cudaFree(memory));
}

void vf_gpu_launch(vf_device *device, const char *name, const void *kernel, int64_t threads,
                   int block, void **arguments)
{
    const dim3 blocks((unsigned)((threads - 1) / block + 1));
#if CUDART_VERSION >= EARLY_STARTS_SINCE
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {
        blocks, dim3(block), 0, stream_of(device), &early, device->gpu_state->starts_early};
    vf_gpu_check(device, cudaLaunchKernelExC(&config, kernel, arguments), name);
#else
    vf_gpu_check(device, cudaLaunchKernel(kernel, blocks, block, arguments, 0, stream_of(device)),
                 name);
#endif
}

static __global__ void vf_kernel_write_words(uint32_t *to, const uint32_t *from, uint32_t word,
                                             size_t count)
{
    vf_await_earlier_kernels();
    const size_t index = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        to[index] = from ? from[index] : word;
}

/* In a recording, a kernel follows another some microseconds sooner than a copy or a fill does. */
static bool write_by_kernel(vf_device *device, void *to, const void *from, int byte, size_t bytes)
{
    if (!device->recording || ((uintptr_t)to | (uintptr_t)from | bytes) % 4 != 0)
        return false;
    vf_launch(device, "a copy", vf_kernel_write_words, (int64_t)bytes / 4, 256, (uint32_t *)to,
              (const uint32_t *)from, (uint8_t)byte * 0x01010101U, bytes / 4);
    return true;
}

static void copy(vf_device *device, void *to, const void *from, size_t bytes)
{
    if (!write_by_kernel(device, to, from, 0, bytes))
        CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(device)));
}

static void fill(vf_device *device, void *to, int byte, size_t bytes)
{
    if (!write_by_kernel(device, to, nullptr, byte, bytes))
        CHECK(cudaMemsetAsync(to, byte, bytes, stream_of(device)));
}

static void mark(vf_device *device, int which)
{
    CHECK(cudaEventRecordWithFlags(device->gpu_state->marks[which], stream_of(device),
                                   device->recording ? cudaEventRecordExternal : 0));
}

static double between(vf_device *device, int earlier, int later)
{
    const cudaEvent_t *marks = device->gpu_state->marks;
    float milliseconds = 0;
    CHECK(cudaEventSynchronize(marks[later]));
    CHECK(cudaEventElapsedTime(&milliseconds, marks[earlier], marks[later]));
    return milliseconds;
}

static void enter(vf_device *device)
{
    vf_gpu_state *state = device->gpu_state;
    CHECK(cudaGetDevice(&state->callers_ordinal));
    CHECK(cudaSetDevice(state->ordinal));
}

/* A thread that never chose a GPU reports GPU 0, and selecting that would start it. */
static bool is_started(int ordinal)
{
    decltype(&cuDevicePrimaryCtxGetState) get_state = nullptr;
    const char *const name = "cuDevicePrimaryCtxGetState";
#if CUDART_VERSION >= 12050
    (void)cudaGetDriverEntryPointByVersion(name, (void **)&get_state, 11000, cudaEnableDefault);
#else
    (void)cudaGetDriverEntryPoint(name, (void **)&get_state, cudaEnableDefault);
#endif
    unsigned flags;
    int active = 0;
    return get_state && get_state(ordinal, &flags, &active) == CUDA_SUCCESS && active;
}

static void leave(vf_device *device)
{
    const vf_gpu_state *state = device->gpu_state;
    if (state->callers_ordinal != state->ordinal && is_started(state->callers_ordinal))
        CHECK(cudaSetDevice(state->callers_ordinal));
}

static bool can_read(const vf_device *device, const void *memory)
{
    cudaPointerAttributes found;
    if (cudaPointerGetAttributes(&found, memory) != cudaSuccess) {
        (void)cudaGetLastError();
        return false;
    }
    if (found.type == cudaMemoryTypeDevice)
        return found.device == device->gpu_state->ordinal;
    return found.type != cudaMemoryTypeUnregistered;
}

static void await_input(vf_device *device)
{
    const vf_gpu_state *state = device->gpu_state;
    CHECK(cudaEventRecord(state->input_ready, state->input_stream));
    CHECK(cudaStreamWaitEvent(stream_of(device), state->input_ready));
}

static void *pin(vf_device *device, size_t bytes)
{
    void *memory = nullptr;
    CHECK(cudaMallocHost(&memory, bytes));
    return memory;
}

static void unpin(void *memory)
{
    (void)cudaFreeHost(memory);
}

static void begin_recording(vf_device *device)
{
    CHECK(cudaStreamBeginCapture(stream_of(device), cudaStreamCaptureModeThreadLocal));
}

static void *end_recording(vf_device *device)
{
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t recording = nullptr;
    CHECK(cudaStreamEndCapture(stream_of(device), &graph));
    if (vf_running(device))
        CHECK(cudaGraphInstantiateWithFlags(&recording, graph, 0));
    if (graph)
        CHECK(cudaGraphDestroy(graph));
    return recording;
}

static void replay(vf_device *device, void *recording)
{
    CHECK(cudaGraphLaunch((cudaGraphExec_t)recording, stream_of(device)));
}

static void forget(void *recording)
{
    (void)cudaGraphExecDestroy((cudaGraphExec_t)recording);
}

static void follow(vf_device *device, cudaStream_t follower, cudaStream_t leader)
{
    CHECK(cudaEventRecord(device->gpu_state->junction, leader));
    CHECK(cudaStreamWaitEvent(follower, device->gpu_state->junction, 0));
}

static void swap_streams(vf_device *device)
{
    const cudaStream_t current = stream_of(device);
    device->stream = device->gpu_state->other_stream;
    device->gpu_state->other_stream = current;
}

static void branch(vf_device *device)
{
    follow(device, device->gpu_state->other_stream, stream_of(device));
}

static void rejoin(vf_device *device)
{
    follow(device, stream_of(device), device->gpu_state->other_stream);
}

static void close_gpu(vf_device *device)
{
    vf_gpu_state *state = device->gpu_state;
    for (cudaEvent_t event : state->marks)
        if (event)
            (void)cudaEventDestroy(event);
    if (state->input_ready)
        (void)cudaEventDestroy(state->input_ready);
    if (state->junction)
        (void)cudaEventDestroy(state->junction);
    if (state->other_stream)
        (void)cudaStreamDestroy(state->other_stream);
    if (device->stream)
        (void)cudaStreamDestroy(stream_of(device));
    free(state);
}

int vf_gpu_count(const char **why)
{
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorInsufficientDriver) {
        *why = "there is no NVIDIA driver, or it is too old for this build";
        count = 0;
    } else {
        *why = cudaGetErrorString(error == cudaSuccess ? cudaErrorNoDevice : error);
    }
    (void)cudaGetLastError();
    return error == cudaSuccess ? count : 0;
}

int vf_gpu_open(vf_device *device, int ordinal, void *input_stream)
{
    static const vf_backend backend = {allocate,    release,     copy,        fill,
                                       wait,        vf_gpu_scan, vf_gpu_sort, vf_gpu_flag,
                                       vf_gpu_read, mark,        between};
    static const vf_gpu_calls calls = {
        close_gpu,       enter,         leave,  can_read, await_input, pin,          unpin,
        begin_recording, end_recording, replay, forget,   branch,      swap_streams, rejoin};
    vf_gpu_state *state = (vf_gpu_state *)calloc(1, sizeof *state);
    if (!state) {
        device->status = vf_fail(VF_ERROR_MEMORY, "too little memory to open a GPU");
        return -1;
    }
    snprintf(device->name, sizeof device->name, "the GPU");
    if (ordinal < 0)
        CHECK(cudaGetDevice(&ordinal));
    state->ordinal = ordinal;
    state->input_stream = (cudaStream_t)input_stream;
    device->backend = &backend;
    device->gpu = &calls;
    device->gpu_state = state;
    device->is_gpu = true;

    enter(device);
    cudaDeviceProp properties = {};
    CHECK(cudaGetDeviceProperties(&properties, ordinal));
    if (device->status == VF_OK)
        snprintf(device->name, sizeof device->name, "%s", properties.name);
    cudaFuncAttributes compiled = {};
    CHECK(cudaFuncGetAttributes(&compiled, vf_kernel_write_words));
    int driver = 0;
    CHECK(cudaDriverGetVersion(&driver));
    state->starts_early = compiled.ptxVersion >= 90 && driver >= EARLY_STARTS_SINCE;
    device->teams = properties.multiProcessorCount * 16;
    device->team_size = 32;
    CHECK(cudaStreamCreateWithFlags((cudaStream_t *)&device->stream, cudaStreamNonBlocking));
    CHECK(cudaEventCreateWithFlags(&state->input_ready, cudaEventDisableTiming));
    CHECK(cudaStreamCreateWithFlags(&state->other_stream, cudaStreamNonBlocking));
    CHECK(cudaEventCreateWithFlags(&state->junction, cudaEventDisableTiming));
    for (cudaEvent_t &event : state->marks)
        CHECK(cudaEventCreate(&event));
    leave(device);
    return ordinal;
}
