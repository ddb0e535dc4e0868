/* Picks out the sites that hold certain values. */
#ifndef VF_CLI_VALUE_SET_H
#define VF_CLI_VALUE_SET_H

#include "cli/options.h"

enum { CLI_MAX_SET_VALUES = 64 };

/** An empty set stands for all positive values. */
typedef struct {
    double values[CLI_MAX_SET_VALUES];
    int count;
} cli_value_set;

vf_status cli_parse_value_set(const cli_arguments *arguments, const char *name, cli_value_set *set);

/** Sets `flags` to 1 for the values that are in the set and 0 for others. Returns how many values
 *  are NaN. */
int64_t cli_flag_values(const cli_value_set *set, vf_type type, const void *values, int64_t count,
                        int threads, uint8_t *flags);

#endif
