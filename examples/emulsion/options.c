/* The command line of the emulsion. */
#include "options.h"

#include <getopt.h>
#include <math.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Simulates an emulsion in a channel, and prints what voroflip finds in it as CSV.\n"
    "  --nx N, --ny N       length and width of the channel (default 947, 431)\n"
    "  --wall-speed U       Couette flow: the upper wall moves at U, a flat lower one at -U\n"
    "  --acceleration G     Poiseuille flow: a force G on each unit of mass, along x\n"
    "  --posts PERIOD       posts on the lower wall, 10 wide and 12 high; implies --wetted\n"
    "  --wetted             the continuous fluid wets the walls, which are otherwise neutral\n"
    "  --seed S             of the droplets' sizes (default 0)\n"
    "  --relax N            steps at rest, untracked (default 50000)\n"
    "  --steps N            steps of flow (default 10000)\n"
    "  --every N            steps from one tracked frame to the next (default 100)\n"
    "  --overlap            on a GPU, go on with the next steps while a frame is tracked\n"
    "  --centres FILE       write tracks to a new CSV file, which `voroflip track` reads\n"
    "  --centres-every N    ... at every Nth frame (default 5)\n"
    "  --fields PREFIX      write each frame's density to a new file PREFIX.STEP.vtk\n"
    "  --device auto|cpu|gpu\n";

static bool is_first_rank(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

void refuse(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (is_first_rank())
        fprintf(stderr, "emulsion: %s\n", message);
    MPI_Finalize();
    exit(2);
}

static double real(const char *name, double least, double most)
{
    char *end = NULL;
    const double value = strtod(optarg, &end);
    if (end == optarg || *end || !(value >= least && value <= most))
        refuse("--%s takes a number from %.10g to %.10g, not '%s'", name, least, most, optarg);
    return value;
}

static int whole(const char *name, double least, double most)
{
    const double value = real(name, least, most);
    if (value != floor(value))
        refuse("--%s takes a whole number, not '%s'", name, optarg);
    return (int)value;
}

static void take(options *o, int letter, const char *name)
{
    /* clang-format off */
    switch (letter) {
    case 'x': o->nx = whole(name, 61, 1e7); break;
    case 'y': o->ny = whole(name, 37, 2e5); break;
    case 'u': o->wall_speed = real(name, -0.1, 0.1); break;
    case 'g': o->acceleration = real(name, -1e-3, 1e-3); break;
    case 'p': o->post_period = whole(name, 20, 1e7); o->wetted = true; break;
    case 'w': o->wetted = true; break;
    case 's': o->seed = whole(name, 0, 1e9); break;
    case 'r': o->relax = whole(name, 0, 1e9); break;
    case 'n': o->steps = whole(name, 1, 1e9); break;
    case 'e': o->every = whole(name, 1, 1e9); break;
    case 'o': o->overlap = true; break;
    case 'c': o->centres = optarg; break;
    case 'k': o->centres_every = whole(name, 1, 1e9); break;
    case 'f': o->fields = optarg; break;
    case 'd': o->device = optarg; break;
    /* clang-format on */
    default:
        if (is_first_rank())
            fputs(usage, stdout);
        MPI_Finalize();
        exit(0);
    }
}

options read_options(int argc, char **argv)
{
    /* clang-format off */
    static const struct option known[] = {
        {"nx", 1, NULL, 'x'},         {"ny", 1, NULL, 'y'},
        {"wall-speed", 1, NULL, 'u'}, {"acceleration", 1, NULL, 'g'},
        {"posts", 1, NULL, 'p'},      {"wetted", 0, NULL, 'w'},
        {"seed", 1, NULL, 's'},       {"relax", 1, NULL, 'r'},
        {"steps", 1, NULL, 'n'},      {"every", 1, NULL, 'e'},
        {"centres", 1, NULL, 'c'},    {"centres-every", 1, NULL, 'k'},
        {"overlap", 0, NULL, 'o'},    {"device", 1, NULL, 'd'},
        {"fields", 1, NULL, 'f'},     {"help", 0, NULL, 'h'},
        {0}};
    options o = {.nx = 947, .ny = 431, .relax = 50000, .steps = 10000, .every = 100,
                 .centres_every = 5, .device = "auto"};
    /* clang-format on */
    opterr = 0;
    for (int letter, at = 0, word = 1; word < argc; word = optind) {
        letter = getopt_long(argc, argv, "+", known, &at);
        if (letter == '?' || letter == -1)
            refuse("'%s' is no option, or lacks its value; try --help", argv[word]);
        take(&o, letter, known[at].name);
    }
    if (strcmp(o.device, "auto") != 0 && strcmp(o.device, "cpu") != 0 &&
        strcmp(o.device, "gpu") != 0)
        refuse("--device takes auto, cpu or gpu, not '%s'", o.device);
    if (o.post_period && o.nx % o.post_period != 0)
        refuse("--nx %d must be a multiple of --posts %d", o.nx, o.post_period);
    if (o.steps % o.every != 0)
        refuse("--steps %d must be a multiple of --every %d", o.steps, o.every);
    return o;
}
