/* Picks a command, runs it on the ranks and turns its status into an exit code. */
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/stop.h"
#include "io/hdf5_common.h"
#include "world.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_FAILED = 1, EXIT_BAD_INPUT = 2 };

/* GCC's OpenMP threads spin for milliseconds at each barrier. On cores that other jobs use too,
 * they spin against the thread that they wait for, and a run takes tens of times as long. The
 * runtime reads this setting before main, so it is linked statically and this runs ahead of it. */
__attribute__((constructor(101))) static void spin_briefly(void)
{
    if (!getenv("OMP_WAIT_POLICY"))
        setenv("GOMP_SPINCOUNT", "1000", 0);
}

/* A GPU starts and ends sooner with one work queue than with eight, and one frame follows another
 * anyway. NCCL needs more, and `bench` times the library as other programs get it. */
static void open_one_gpu_queue(const cli_command *command)
{
    if (!vf_launcher_rank() && command != &cli_bench_command)
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
}

static void print_overview(void)
{
    printf("Usage: voroflip COMMAND [ARGUMENT]...\n\n"
           "Finds droplets, their Voronoi neighbours and every swap of neighbours.\n"
           "Runs alone or under mpirun.\n\nCommands:\n");
    for (const cli_command *const *command = cli_commands; *command; command++)
        printf("  %-12s %s\n", (*command)->name, (*command)->summary);
    printf("\n'voroflip COMMAND --help' lists a command's options, and 'voroflip --version' the "
           "version.\n");
}

static vf_status parse(int argc, char **argv, cli_arguments *arguments)
{
    if (argc < 2)
        return vf_fail(VF_ERROR_INPUT, "no command given; see 'voroflip --help'");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        arguments->help = true;
        return VF_OK;
    }
    const cli_command *command = cli_find_command(argv[1]);
    if (command)
        return cli_parse(command, argc - 1, argv + 1, arguments);
    return vf_fail(VF_ERROR_INPUT, "there is no command '%s'; see 'voroflip --help'", argv[1]);
}

static vf_status run(const cli_arguments *arguments, const vf_exchange *world)
{
    const cli_command *command = arguments->command;
    if (!command || (!command->collective && world->rank != 0))
        return VF_OK;
    const vf_status status =
        command->run(arguments, command->collective ? world : vf_exchange_alone());
    if (status == VF_OK && (fflush(stdout) != 0 || ferror(stdout)))
        return vf_fail(VF_ERROR_IO, "cannot write to standard output: %s", strerror(errno));
    return status;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--version") == 0) {
        if (vf_world_is_first())
            printf("voroflip %s\n", vf_version());
        return 0;
    }
    cli_arguments arguments = {0};
    const vf_status parsed = parse(argc, argv, &arguments);
    if (parsed == VF_OK && arguments.help) {
        if (vf_world_is_first() && arguments.command)
            cli_print_help(arguments.command);
        else if (vf_world_is_first())
            print_overview();
        return 0;
    }

    signal(SIGXFSZ, SIG_IGN); /* a limit on the size of files then fails like a full disk */

    if (arguments.command == &cli_track_command)
        cli_catch_stop_signals();
    open_one_gpu_queue(arguments.command);

    /* If HDF5 starts after MPI, it cleans up when MPI ends, and crashes after a failed write. */
    if (vf_launcher_rank())
        vf_hdf5_prepare();

    /* Even bad usage starts MPI, or mpirun could end rank 0 before it has said what is wrong. */
    const vf_exchange *world = NULL;
    vf_status status = vf_world_start(&world);
    if (status == VF_OK)
        status = vf_agree(world, parsed == VF_OK ? run(&arguments, world) : parsed);
    if (status != VF_OK)
        cli_say(world, "error: %s", vf_error_message());
    vf_world_finish();
    if (status == VF_OK)
        return 0;
    return status == VF_ERROR_INPUT ? EXIT_BAD_INPUT : EXIT_FAILED;
}
