/* Makes synthetic points. */
#include "synth_cloud.h"

#include "launch.h"
#include "synth_random.h"

#define SHELL_INSIDE 0.95
#define GRID_STEP 0.1
#define CLUSTER_DEVIATION 1e-4
#define SPEED 0.01

enum { CLUSTERS = 100 };
enum { KEY_PLACE, KEY_VELOCITY, KEY_CLUSTER };

/* The C library's logarithm may round differently on a GPU; this series does not. */
VF_INLINE double logarithm(double value)
{
    int exponent;
    const double fraction = frexp(value, &exponent), ratio = (fraction - 1) / (fraction + 1);
    double sum = 0;
    for (int power = 31; power > 0; power -= 2)
        sum = sum * ratio * ratio + 1.0 / power;
    return 2 * ratio * sum + exponent * 0.6931471805599453;
}

/* Marsaglia's polar method. */
VF_INLINE double gaussian(uint64_t key)
{
    for (int draw = 0;; draw += 2) {
        const double u = vf_random_signed(key, draw), v = vf_random_signed(key, draw + 1);
        const double squared = u * u + v * v;
        if (squared > 0 && squared < 1)
            return u * sqrt(-2 * logarithm(squared) / squared);
    }
}

VF_INLINE void gaussian_point(uint64_t key, int dim, double point[3])
{
    for (int a = 0; a < 3; a++)
        point[a] = a < dim ? gaussian(vf_subkey(key, a)) : 0;
}

/* Places a point of frame 0. Returns the length that the cloud's points are spread over. */
VF_INLINE double first_place(const vf_cloud_args *args, uint64_t cloud_key, int64_t number,
                             double point[3])
{
    const uint64_t key = vf_subkey(vf_subkey(cloud_key, KEY_PLACE), number);
    switch (args->cloud.kind) {
    case VF_CLOUD_GAUSSIAN:
        gaussian_point(key, args->cloud.dim, point);
        return 3;
    case VF_CLOUD_SHELL: {
        gaussian_point(key, args->cloud.dim, point);
        const double scale =
            (SHELL_INSIDE + (1 - SHELL_INSIDE) * vf_random_unit(key, 3)) / vf_length3(point);
        for (int a = 0; a < 3; a++)
            point[a] *= scale;
        return 0.5;
    }
    case VF_CLOUD_GRID:
        for (int a = 0; a < 3; a++, number /= args->side)
            point[a] = GRID_STEP * (double)(number % args->side);
        return GRID_STEP * (double)args->side;
    case VF_CLOUD_CLUSTERS: {
        const uint64_t cluster =
            vf_subkey(vf_subkey(cloud_key, KEY_CLUSTER), vf_random_below(key, 3, CLUSTERS));
        gaussian_point(key, args->cloud.dim, point);
        for (int a = 0; a < 3; a++)
            point[a] = vf_random_unit(cluster, a) + CLUSTER_DEVIATION * point[a];
        return 20 * CLUSTER_DEVIATION;
    }
    default:
        for (int a = 0; a < 3; a++)
            point[a] = vf_random_unit(key, a);
        return 1;
    }
}

VF_INLINE void cloud_place(const vf_cloud_args *args, int64_t index)
{
    const int64_t number = args->first + index;
    const uint64_t key = vf_scramble(args->cloud.seed);
    const uint64_t velocity = vf_subkey(vf_subkey(key, KEY_VELOCITY), number);
    double point[3];
    const double spacing = first_place(args, key, number, point) / (double)args->side;
    for (int a = 0; a < 3; a++)
        if (a < args->cloud.dim)
            args->coordinates[index * args->cloud.dim + a] =
                point[a] + (double)args->frame * SPEED * spacing * vf_random_signed(velocity, a);
    if (args->ids)
        args->ids[index] = number;
}
VF_KERNEL(cloud_place, vf_cloud_args, VF_LIGHT)
