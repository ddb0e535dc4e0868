/* Picks out the sites that hold certain values. */
#include "cli/value_set.h"

#include "io/source.h"
#include "io/values.h"

#include <math.h>

enum { STRIP = 1024 };

vf_status cli_parse_value_set(const cli_arguments *arguments, const char *name, cli_value_set *set)
{
    *set = (cli_value_set){0};
    return cli_reals(arguments, name, ',', CLI_MAX_SET_VALUES, set->values, &set->count);
}

VF_WIDE_VECTORS static int64_t flag_strip(const cli_value_set *set, const double *values,
                                          int64_t count, uint8_t *restrict flags)
{
    const bool positive = set->count == 0;
    const double first = set->values[0];
    int64_t nans = 0;
    for (int64_t i = 0; i < count; i++) {
        flags[i] = positive ? values[i] > 0 : values[i] == first;
        nans += isnan(values[i]) != 0;
    }
    for (int k = 1; k < set->count; k++) {
        const double wanted = set->values[k];
        for (int64_t i = 0; i < count; i++)
            flags[i] |= values[i] == wanted;
    }
    return nans;
}

int64_t cli_flag_values(const cli_value_set *set, vf_type type, const void *values, int64_t count,
                        int threads, uint8_t *flags)
{
    cli_value_set as_stored = *set;
    for (int k = 0; type == VF_FLOAT32 && k < set->count; k++)
        as_stored.values[k] = (float)set->values[k]; /* so that 0.1 finds 0.1f */
    int64_t nans = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : nans)
    for (int64_t first = 0; first < count; first += STRIP) {
        const int64_t length = vf_least(STRIP, count - first);
        double strip[STRIP];
        vf_widen(type, values, first, length, strip);
        nans += flag_strip(&as_stored, strip, length, flags + first);
    }
    return nans;
}
