/* The options by which any command reads particles as a field. */
#ifndef VF_CLI_GRID_OPTIONS_H
#define VF_CLI_GRID_OPTIONS_H

#include "cli/options.h"
#include "io/particles/plan.h"
#include "io/run.h"
#include "io/series.h"

/* They go with CLI_POINT_OPTIONS. */
/* clang-format off */
#define CLI_GRID_OPTIONS \
    {"grid", "H", "spread particles over a grid of about this spacing, and take that as the field", \
     .heading = "Particles as a field"}, \
    {"kernel", "quadratic|linear|gaussian|atoms", \
     .help = "how they are spread (default: quadratic; atoms for PDB files)"}, \
    {"sigma", "S", .help = "the deviation of the kernel gaussian, as a length (default H)"}, \
    {"types", "N,...", .help = "take only the particles with these numbers in the column type"}, \
    {"by-mass", .help = "weigh particles by the column mass, not as 1 each"}, \
    {"precision", "single|double", .help = "of the grid's values (default single)"}, \
    {"resolution", "H", .help = "as --grid; for atoms the default is 0.5 angstrom"}, \
    {"smoothness", "S", .help = "of atoms, from 0.1 to 10; more fills the grooves (default 1)"}, \
    {"no-water", .help = "leave out the water of a PDB file"}
/* clang-format on */

/** Whether any of these options was given. */
bool cli_wants_grid(const cli_arguments *arguments);

/** If they ask for it, or the input is a PDB file, fits `plan` to the operands and makes `options`
 *  read them by it. Collective. */
vf_status cli_plan_particles(const cli_arguments *arguments, const vf_exchange *exchange,
                             vf_particle_plan *plan, vf_source_options *options);

/** Takes the periodic axes and the walls of a series of particles from their box. */
void cli_take_grid_ends(const vf_series *series, vf_tracker_config *config);

/** Does nothing for a NULL `plan`. */
void cli_describe_grid(const cli_arguments *arguments, const vf_particle_plan *plan,
                       vf_run_header *header);

#endif
