/* Runs the model on a GPU: a thread for each site, and two kernels a step. */
#include "device.h"

enum { BLOCK_X = 64, BLOCK_Y = 4 };

static cudaStream_t work, published;
static cudaEvent_t reached;

static void check(cudaError_t error)
{
    if (error != cudaSuccess)
        stop(cudaGetErrorString(error));
}

template <phase which>
static __global__ void __launch_bounds__(BLOCK_X *BLOCK_Y)
    update_sites(const lattice l, int first_row, int end_row)
{
    const int x = blockIdx.x * BLOCK_X + threadIdx.x;
    const int y = first_row + blockIdx.y * BLOCK_Y + threadIdx.y;
    if (x >= l.nx || y >= end_row)
        return;
    const int warp_x = x - x % 32; /* a warp takes one way */
    if (warp_x < 2 || warp_x + 32 > l.nx - 2 || is_edge_row(&l, y))
        update_site(&l, which, x, y, true);
    else
        update_site(&l, which, x, y, false);
}

static void update(const lattice *l, phase which, int first_row, int rows)
{
    const dim3 blocks((l->nx - 1) / BLOCK_X + 1, (rows - 1) / BLOCK_Y + 1);
    const auto kernel = which == COLLIDE ? update_sites<COLLIDE> : update_sites<STREAM>;
    kernel<<<blocks, dim3(BLOCK_X, BLOCK_Y), 0, work>>>(*l, first_row, first_row + rows);
    check(cudaGetLastError());
}

static void *allocate(size_t bytes)
{
    void *data = nullptr;
    check(cudaMalloc(&data, bytes));
    return data;
}

static void release(void *data)
{
    check(cudaFree(data));
}

static void wait_for_work(void)
{
    check(cudaStreamSynchronize(work));
}

static void copy(void *to, const void *from, size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, work));
    wait_for_work();
}

/* The library waits for `published`, and so not for the steps that are queued after this. */
static void publish(void)
{
    check(cudaEventRecord(reached, work));
    check(cudaStreamWaitEvent(published, reached));
}

bool open_gpu(int node_rank, device *gpu)
{
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0)
        return false;
    check(cudaSetDevice(node_rank % count));
    check(cudaStreamCreateWithFlags(&work, cudaStreamNonBlocking));
    check(cudaStreamCreateWithFlags(&published, cudaStreamNonBlocking));
    check(cudaEventCreateWithFlags(&reached, cudaEventDisableTiming));
    *gpu = {VF_MEMORY_GPU, published, allocate, release, copy, update, publish, wait_for_work};
    return true;
}
