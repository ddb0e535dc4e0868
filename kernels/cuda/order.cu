/* Scans and sorts on the GPU, through CUB. */
#include "gpu.h"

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
constexpr int SCAN_THREADS = 1024, MOST_EACH = 5;

__global__ void __launch_bounds__(SCAN_THREADS)
    scan_in_one_block(value_or_zero input, sum_writer output)
{
    using block_scan = cub::BlockScan<uint32_t, SCAN_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ block_scan::TempStorage shared;
    uint32_t items[MOST_EACH];
    const int first = (int)threadIdx.x * MOST_EACH;
    for (int i = 0; i < MOST_EACH; i++)
        items[i] = input(first + i);
    block_scan(shared).ExclusiveScan(items, items, 0U, sticking_sum());
    for (int i = 0; i < MOST_EACH; i++)
        if (first + i <= input.range.bound)
            output[first + i] = items[i];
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
        if (vf_running(device)) {
            scan_in_one_block<<<1, SCAN_THREADS, 0, (cudaStream_t)device->stream>>>({values, range},
                                                                                    output);
            vf_gpu_check(device, cudaGetLastError(), "a scan");
        }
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
    run(device, "a sort", [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(
            scratch, bytes, job->keys, job->sorted_keys, job->values, job->sorted_values,
            (uint32_t)job->count, 0, job->bits, (cudaStream_t)device->stream);
    });
}
