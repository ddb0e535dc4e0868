/* Scans and sorts on the CPU. Both cut their input into one part for each thread. */
#include "device.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, LEAST_PART = 1 << 15 };

static int part_count(const vf_device *device, int64_t count)
{
    return (int)VF_MAX(1, VF_MIN(device->threads, count / LEAST_PART));
}

typedef struct {
    uint32_t *values;
    uint64_t *sums;
    int64_t count, parts;
} scan_job;

static void sum_parts(const void *args, int64_t begin, int64_t end)
{
    const scan_job job = *(const scan_job *)args;
    for (int64_t part = begin; part < end; part++) {
        const int64_t last = job.count * (part + 1) / job.parts;
        uint64_t sum = 0;
        for (int64_t i = job.count * part / job.parts; i < last; i++)
            sum += job.values[i];
        job.sums[part + 1] = sum;
    }
}

static void scan_parts(const void *args, int64_t begin, int64_t end)
{
    const scan_job job = *(const scan_job *)args;
    for (int64_t part = begin; part < end; part++) {
        const int64_t last = job.count * (part + 1) / job.parts;
        uint32_t sum = (uint32_t)job.sums[part];
        for (int64_t i = job.count * part / job.parts; i < last; i++) {
            const uint32_t value = job.values[i];
            job.values[i] = sum;
            sum += value;
        }
    }
}

void vf_cpu_scan(vf_device *device, uint32_t *values, vf_range range, uint32_t *total)
{
    const int parts = part_count(device, range.bound);
    uint64_t sums[parts + 1];
    memset(sums, 0, sizeof sums);
    const scan_job job = {values, sums, range.bound, parts};
    vf_cpu_run(device, sum_parts, &job, parts, 1);
    for (int part = 0; part < parts; part++)
        sums[part + 1] += sums[part];
    vf_cpu_run(device, scan_parts, &job, parts, 1);
    values[range.bound] = (uint32_t)VF_MIN(sums[parts], VF_NONE);
    if (total)
        *total = values[range.bound];
}

/* One pass of a least-significant-digit radix sort. */
typedef struct {
    vf_sort_job arrays;
    uint32_t (*places)[DIGITS];
    int64_t parts;
    int shift;
    uint64_t mask;
} sort_pass;

static void count_digits(const void *args, int64_t begin, int64_t end)
{
    const sort_pass pass = *(const sort_pass *)args;
    for (int64_t part = begin; part < end; part++) {
        const int64_t last = pass.arrays.count * (part + 1) / pass.parts;
        memset(pass.places[part], 0, sizeof *pass.places);
        for (int64_t i = pass.arrays.count * part / pass.parts; i < last; i++)
            pass.places[part][pass.arrays.keys[i] >> pass.shift & pass.mask]++;
    }
}

static void move_by_digit(const void *args, int64_t begin, int64_t end)
{
    const sort_pass pass = *(const sort_pass *)args;
    for (int64_t part = begin; part < end; part++) {
        const int64_t last = pass.arrays.count * (part + 1) / pass.parts;
        for (int64_t i = pass.arrays.count * part / pass.parts; i < last; i++) {
            const uint64_t key = pass.arrays.keys[i];
            const uint32_t to = pass.places[part][key >> pass.shift & pass.mask]++;
            pass.arrays.sorted_keys[to] = key;
            pass.arrays.sorted_values[to] = pass.arrays.values[i];
        }
    }
}

/* Turns counts into places. Returns false if all keys share their digit. */
static bool place_digits(const sort_pass *pass)
{
    uint32_t place = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        const uint32_t first = place;
        for (int64_t part = 0; part < pass->parts; part++) {
            const uint32_t count = pass->places[part][digit];
            pass->places[part][digit] = place;
            place += count;
        }
        if (place - first == pass->arrays.count)
            return false;
    }
    return true;
}

void vf_cpu_sort(vf_device *device, const vf_sort_job *job)
{
    sort_pass pass = {.arrays = *job, .parts = part_count(device, job->count)};
    pass.places =
        vf_reserve_bytes(device, &device->scratch, (size_t)pass.parts * sizeof *pass.places);
    if (!vf_running(device))
        return;
    for (; pass.shift < job->bits; pass.shift += DIGIT_BITS) {
        pass.mask = (1U << VF_MIN(DIGIT_BITS, job->bits - pass.shift)) - 1;
        vf_cpu_run(device, count_digits, &pass, pass.parts, 1);
        if (!place_digits(&pass))
            continue;
        vf_cpu_run(device, move_by_digit, &pass, pass.parts, 1);
        const vf_sort_job done = pass.arrays;
        pass.arrays.keys = done.sorted_keys;
        pass.arrays.sorted_keys = done.keys;
        pass.arrays.values = done.sorted_values;
        pass.arrays.sorted_values = done.values;
    }
    if (pass.arrays.keys != job->sorted_keys) {
        const size_t count = (size_t)job->count;
        device->backend->copy(device, job->sorted_keys, job->keys, count * sizeof *job->keys);
        device->backend->copy(device, job->sorted_values, job->values, count * sizeof *job->values);
    }
}
