/* The cases of bench that time surfaces and particles to grid. */
#ifndef VF_CLI_BENCH_SURFACE_H
#define VF_CLI_BENCH_SURFACE_H

#include "cli/options.h"

/* clang-format off */
#define BENCH_GRID_OPTIONS \
    {"kernel", "quadratic|linear|gaussian", .help = "of the case grid (default quadratic)"}, \
    {"precision", "single|double", .help = "of the cases grid and atoms (default single)"}
/* clang-format on */

bool bench_is_surface(const char *name);

/** Collective. */
vf_status bench_surfaces(const cli_arguments *arguments, const vf_exchange *exchange);

#endif
