/* Scans and sorts on the GPU: through CUB, unless they are so short that its launches would cost
 * more than the work. */
#include "lanes.h"
#include "launch.cuh"

#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace
{

struct sticking_sum {
    __device__ uint32_t operator()(uint32_t a, uint32_t b) const
    {
        return a + min(b, ~a);
    }
};

/* The values, then zeros from the count that only the device knows. */
struct value_or_zero {
    const uint32_t *values;
    vf_range range;
    __device__ uint32_t operator()(int64_t i) const
    {
        return i < range.bound && (!range.count || i < *range.count) ? values[i] : 0;
    }
};

/* Stores the sums, and the last one a second time, which saves a launch. */
struct sum_writer {
    using iterator_category = std::random_access_iterator_tag;
    using value_type = uint32_t;
    using difference_type = int64_t;
    using pointer = void;
    using reference = sum_writer;

    uint32_t *at, *last, *total;

    __host__ __device__ sum_writer operator+(int64_t n) const
    {
        return {at + n, last, total};
    }
    __device__ sum_writer operator[](int64_t n) const
    {
        return *this + n;
    }
    __device__ sum_writer operator*() const
    {
        return *this;
    }
    __device__ void operator=(uint32_t sum) const
    {
        *at = sum;
        if (at == last && total)
            *total = sum;
    }
};

/* A scan of the whole device takes two launches, which is most of what a short one costs. */
constexpr int SCAN_THREADS = 1024, FEW_THREADS = 288, MOST_EACH = 5;

template <int THREADS>
__global__ void __launch_bounds__(THREADS)
    vf_kernel_scan_in_one_block(value_or_zero input, sum_writer output)
{
    using block_scan = cub::BlockScan<uint32_t, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename block_scan::TempStorage shared;
    uint32_t items[MOST_EACH];
    vf_await_earlier_kernels();
    const int first = (int)threadIdx.x * MOST_EACH;
    const int count = (int)vf_count_of(input.range);
    for (int i = 0; i < MOST_EACH; i++) /* the loads do not wait for the count */
        items[i] = first + i < input.range.bound ? input.values[first + i] : 0;
    for (int i = 0; i < MOST_EACH; i++)
        items[i] *= first + i < count;
    block_scan(shared).ExclusiveScan(items, items, 0U, sticking_sum());
    for (int i = 0; i < MOST_EACH; i++)
        if (first + i <= input.range.bound)
            output[first + i] = items[i];
}

/* A radix sort takes a dozen launches. A short list takes two: each item counts those before it,
 * in its tile and then in the other tiles. */
constexpr int TILE = 512, MOST_TILES = 40, RANK_LANES = 16;

template <bool across_tiles> __global__ void vf_kernel_rank(vf_sort_job job)
{
    vf_await_earlier_kernels();
    const int count = (int)job.count, lane = vf_lane(RANK_LANES);
    const int item = (int)(blockIdx.x * blockDim.x + threadIdx.x) / RANK_LANES;
    if (item >= count)
        return;
    const uint64_t mask = ~0ULL >> (64 - job.bits), *keys = job.keys, key = keys[item];
    const int own_tile = item & -TILE;
    const auto precedes = [=](uint64_t other, bool is_earlier) {
        return is_earlier ? (other & mask) <= (key & mask) : (other & mask) < (key & mask);
    };
    int rank = lane > 0 ? 0 : across_tiles ? item - own_tile : own_tile;
    if (across_tiles) {
        for (int tile = lane * TILE; tile < count; tile += RANK_LANES * TILE) {
            int end = tile; /* of those that precede */
            /* Lists are often nearly in order, and most tiles then lie wholly on one side. */
            const bool begins_before = tile != own_tile && precedes(keys[tile], tile < own_tile);
            for (int step = begins_before ? TILE : 0; step > 0; step /= 2)
                if (end + step <= min(tile + TILE, count) &&
                    precedes(keys[end + step - 1], tile < own_tile))
                    end += step;
            rank += end - tile;
        }
    } else {
#pragma unroll 8
        for (int other = own_tile + lane; other < min(own_tile + TILE, count); other += RANK_LANES)
            rank += precedes(keys[other], other < item);
    }
    VF_COMBINE_LANES(RANK_LANES, rank, VF_SUM)
    if (lane == 0) {
        job.sorted_keys[rank] = key;
        job.sorted_values[rank] = job.values[item];
    }
}

void sort_by_ranks(vf_device *device, const vf_sort_job &job)
{
    vf_sort_job within = job, across = job;
    if (job.count > TILE) {
        const size_t bytes = job.count * (sizeof *job.keys + sizeof *job.values);
        within.sorted_keys = across.keys =
            (uint64_t *)vf_reserve_bytes(device, &device->scratch, bytes);
        within.sorted_values = across.values = (uint32_t *)(across.keys + job.count);
    }
    if (!vf_running(device))
        return;
    vf_launch(device, "a sort", vf_kernel_rank<false>, job.count * RANK_LANES, 256, within);
    if (job.count > TILE)
        vf_launch(device, "a sort", vf_kernel_rank<true>, job.count * RANK_LANES, 256, across);
}

/* Asks a CUB call for the scratch it needs, then runs it. */
template <typename Call> void run(vf_device *device, const char *doing, Call call)
{
    size_t bytes = 0;
    vf_gpu_check(device, call(nullptr, bytes), doing);
    void *scratch = vf_reserve_bytes(device, &device->scratch, VF_MAX(bytes, 1));
    if (vf_running(device))
        vf_gpu_check(device, call(scratch, bytes), doing);
}

} // namespace

void vf_gpu_scan(vf_device *device, uint32_t *values, vf_range range, uint32_t *total)
{
    const sum_writer output = {values, values + range.bound, total};
    if (range.bound < SCAN_THREADS * MOST_EACH) {
        const bool few = range.bound < FEW_THREADS * MOST_EACH;
        const int block = few ? FEW_THREADS : SCAN_THREADS;
        if (vf_running(device))
            vf_launch(device, "a scan",
                      few ? vf_kernel_scan_in_one_block<FEW_THREADS>
                          : vf_kernel_scan_in_one_block<SCAN_THREADS>,
                      block, block, value_or_zero{values, range}, output);
        return;
    }
    const auto input = thrust::make_transform_iterator(thrust::counting_iterator<int64_t>(0),
                                                       value_or_zero{values, range});
    run(device, "a scan", [&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveScan(scratch, bytes, input, output, sticking_sum(), 0U,
                                              (uint32_t)range.bound + 1,
                                              (cudaStream_t)device->stream);
    });
}

void vf_gpu_sort(vf_device *device, const vf_sort_job *job)
{
    if (job->count <= TILE * MOST_TILES && job->bits > 0)
        return sort_by_ranks(device, *job);
    run(device, "a sort", [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(
            scratch, bytes, job->keys, job->sorted_keys, job->values, job->sorted_values,
            (uint32_t)job->count, 0, job->bits, (cudaStream_t)device->stream);
    });
}
