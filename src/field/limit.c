/* Finds the value of a field's own type that lies just beyond the threshold, so that kernels
 * compare values as they are stored. */
#include "field.h"
#include "field_types.h"

static double half_from_order(int order)
{
    const int bits = order < 0 ? -order : order, exponent = bits >> 10;
    const double size = bits == VF_HALF_INFINITY ? INFINITY
                                                 : ldexp((bits & 1023) + (exponent ? 1024 : 0),
                                                         VF_MAX(exponent, 1) - 25);
    return order < 0 ? -size : size;
}

/* The lowest half above the threshold, or one past infinity. */
static int half_above(double threshold)
{
    int low = -VF_HALF_INFINITY, high = VF_HALF_INFINITY + 1;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (half_from_order(middle) > threshold)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool set_integer_limit(vf_flag_job *job, double threshold)
{
    const int bits = 8 * (int)vf_type_size(job->type);
    const bool is_signed = job->type == VF_INT8 || job->type == VF_INT16 || job->type == VF_INT32 ||
                           job->type == VF_INT64;
    const vf_int128 span = (vf_int128)1 << bits, least = is_signed ? -span / 2 : 0;
    const vf_int128 most = least + span - 1;
    const double near = fmax(-0x1p70, fmin(threshold, 0x1p70));
    const vf_int128 limit = job->below ? (vf_int128)ceil(near) - 1 : (vf_int128)floor(near) + 1;
    job->limit = (uint64_t)VF_MAX(least, VF_MIN(limit, most));
    return job->below ? limit >= least : limit <= most;
}

bool vf_set_limit(vf_flag_job *job, double threshold)
{
    const double sign = job->below ? -1 : 1, mirrored = sign * threshold;
    if (job->type == VF_FLOAT64) {
        const double limit = mirrored == INFINITY ? NAN : sign * nextafter(mirrored, INFINITY);
        memcpy(&job->limit, &limit, sizeof limit);
    } else if (job->type == VF_FLOAT32) {
        float limit = (float)mirrored;
        limit = limit > mirrored ? limit : nextafterf(limit, INFINITY);
        limit = mirrored == INFINITY ? NAN : (float)sign * limit;
        memcpy(&job->limit, &limit, sizeof limit);
    } else if (job->type == VF_FLOAT16) {
        job->limit = (uint16_t)((int)sign * half_above(mirrored));
    } else {
        return set_integer_limit(job, threshold);
    }
    return true;
}
