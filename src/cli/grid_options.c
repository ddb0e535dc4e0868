/* The options by which any command reads particles as a field. */
#include "cli/grid_options.h"

#include "cli/point_options.h"
#include "io/points/pdb_elements.h"
#include "io/try.h"

bool cli_wants_grid(const cli_arguments *arguments)
{
    return cli_first_given(arguments, CLI_NAMES("grid", "kernel", "sigma", "precision", "types",
                                                "by-mass", "resolution", "smoothness", "no-water"));
}

static vf_status parse_kernel(const cli_arguments *arguments, bool is_pdb, vf_grid_config *grid)
{
    const char *for_atoms = cli_first_given(arguments, CLI_NAMES("smoothness", "no-water"));
    int kernel = cli_given(arguments, "sigma") ? VF_GRID_GAUSSIAN
                 : is_pdb || for_atoms         ? VF_GRID_ATOMS
                                               : VF_GRID_QUADRATIC;
    TRY(cli_choice(arguments, "kernel", &kernel));
    grid->kernel = (vf_grid_kernel)kernel;
    if (for_atoms && kernel != VF_GRID_ATOMS)
        return vf_fail(VF_ERROR_INPUT, "--%s is for --kernel atoms", for_atoms);
    if (cli_given(arguments, "by-mass") && kernel == VF_GRID_ATOMS)
        return vf_fail(VF_ERROR_INPUT, "--by-mass is not for --kernel atoms, which goes by radii");
    if (cli_given(arguments, "sigma") && kernel != VF_GRID_GAUSSIAN)
        return vf_fail(VF_ERROR_INPUT, "--sigma is for --kernel gaussian");
    TRY(cli_positive(arguments, "sigma", &grid->sigma));
    return cli_positive(arguments, "smoothness", &grid->smoothness);
}

static vf_status parse_grid(const cli_arguments *arguments, bool is_pdb, vf_grid_config *grid)
{
    const char *misfit =
        cli_first_given(arguments, CLI_NAMES("voxel", "raw", "text", "channel", "labels", "phase"));
    if (misfit)
        return vf_fail(VF_ERROR_INPUT, "--%s does not apply to particles on a grid", misfit);
    const char *shear =
        cli_first_given(arguments, CLI_NAMES("shear-rate", "shear-offset", "shear-offsets"));
    if (shear)
        return vf_fail(VF_ERROR_INPUT,
                       "--%s is for fields; particles are sheared by the tilt of "
                       "the box in their file",
                       shear);
    TRY(parse_kernel(arguments, is_pdb, grid));
    TRY(cli_exclude(arguments, "grid", CLI_NAMES("resolution")));
    TRY(cli_positive(arguments, "grid", &grid->spacing[0]));
    TRY(cli_positive(arguments, "resolution", &grid->spacing[0]));
    if (grid->spacing[0] == 0 && !(is_pdb && grid->kernel == VF_GRID_ATOMS))
        return vf_fail(VF_ERROR_INPUT, "give the spacing of the grid with --grid");
    int is_double = false;
    TRY(cli_choice(arguments, "precision", &is_double));
    grid->type = is_double ? VF_FLOAT64 : VF_FLOAT32;
    return VF_OK;
}

vf_status cli_plan_particles(const cli_arguments *arguments, const vf_exchange *exchange,
                             vf_particle_plan *plan, vf_source_options *options)
{
    const bool is_pdb = vf_is_pdb_name(arguments->operands[0]);
    *plan = (vf_particle_plan){.without_water = cli_given(arguments, "no-water"),
                               .by_mass = cli_given(arguments, "by-mass")};
    if (!is_pdb && !cli_wants_grid(arguments))
        return VF_OK;
    vf_context_config cpu;
    TRY(cli_context_config(arguments, exchange, &cpu));
    cpu.device = VF_DEVICE_CPU;
    TRY(parse_grid(arguments, is_pdb, &plan->grid));
    TRY(cli_reals(arguments, "types", ',', VF_MOST_TYPES, plan->types, &plan->type_count));
    TRY(cli_parse_point_options(arguments, &plan->points));
    options->particles = plan;
    return vf_plan_particles(&cpu, arguments->operands, arguments->operand_count, plan);
}

void cli_take_grid_ends(const vf_series *series, vf_tracker_config *config)
{
    const vf_axis *ends = series->options.particles->ends;
    for (int axis = 0; axis < series->dim; axis++) {
        const bool is_whole = series->size[axis] == series->whole[axis];
        config->periodic[axis] = is_whole && ends[axis] == VF_AXIS_PERIODIC;
        config->walls[axis] |= is_whole && ends[axis] == VF_AXIS_WALLED;
    }
}

void cli_describe_grid(const cli_arguments *arguments, const vf_particle_plan *plan,
                       vf_run_header *header)
{
    if (!plan)
        return;
    vf_run_set_text(header, "kernel", vf_grid_kernel_name(plan->grid.kernel));
    vf_run_set_real(header, "sigma", plan->grid.sigma);
    vf_run_set_text(header, "precision", plan->grid.type == VF_FLOAT64 ? "double" : "single");
    vf_run_set_real(header, "smoothness", plan->grid.smoothness);
    vf_run_set_whole(header, "no_water", plan->without_water);
    vf_run_set_whole(header, "by_mass", plan->by_mass);
    vf_run_set_text(header, "types", cli_text(arguments, "types"));
    vf_run_set_text(header, "grid",
                    cli_text(arguments, cli_given(arguments, "grid") ? "grid" : "resolution"));
    vf_run_set_text(header, "box_periodic", cli_text(arguments, "periodic"));
    vf_run_set_text(header, "box", cli_text(arguments, "box"));
    vf_run_set_text(header, "columns", plan->points.columns);
}
