/* How a simulation embeds voroflip: a lattice Boltzmann emulsion hands over its density, in place,
 * on any device and any number of ranks. docs/emulsion.md describes it. */
#include "solver.h"

#include <voroflip_mpi.h>

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(vf_status status)
{
    if (status != VF_OK)
        stop(vf_error_message());
}

/* The library takes the simulation's ranks, GPU and stream. */
static vf_context *create_context(const solver *s, const vf_exchange *exchange)
{
    const vf_context_config config = {.device = s->device.memory == VF_MEMORY_GPU ? VF_DEVICE_GPU
                                                                                  : VF_DEVICE_CPU,
                                      .keep_current_gpu = true,
                                      .stream = s->device.stream,
                                      .exchange = exchange};
    vf_context *context = NULL;
    require(vf_context_create(&config, &context));
    return context;
}

/* Posts are a mask, which is given once. Flat walls are just the ends of the field. */
static void put_posts(vf_tracker *tracker, const lattice *l)
{
    uint8_t *fluid = cpu_device().allocate(l->nx);
    for (int y = l->first; y < l->first + l->rows; y++) {
        for (int x = 0; x < l->nx; x++)
            fluid[x] = !is_solid(l, x, y);
        require(vf_tracker_put_mask(
            tracker, &(vf_field){.data = fluid, .type = VF_UINT8, .first_row = y, .rows = 1}));
    }
    free(fluid);
}

static vf_tracker *create_tracker(vf_context *context, const lattice *l)
{
    const vf_tracker_config config = {.dim = 2,
                                      .size = {l->nx, l->ny},
                                      .periodic = {true, false},
                                      .walls = {false, true},
                                      .threshold = 0.8, /* droplets lack the continuous fluid */
                                      .below = true,
                                      .own_slab = true,
                                      .slab_first = l->first,
                                      .slab_count = l->rows};
    vf_tracker *tracker = NULL;
    require(vf_tracker_create(context, &config, &tracker));
    if (l->post_period)
        put_posts(tracker, l);
    return tracker;
}

/* Each rank has its own rows of a table, and appends them in turn. */
static void write_centres(const solver *s, vf_tracker *tracker, const char *path, int step)
{
    vf_table droplets;
    require(vf_tracker_table(tracker, VF_TABLE_DROPLETS, &droplets));
    const int64_t *track = vf_table_column(&droplets, "track");
    const double *x = vf_table_column(&droplets, "x"), *y = vf_table_column(&droplets, "y");
    for (int turn = 0; turn < s->ranks; turn++, MPI_Barrier(MPI_COMM_WORLD)) {
        if (turn != s->rank)
            continue;
        const bool begins = step == 0 && turn == 0;
        FILE *file = fopen(path, begins ? "wx" : "a");
        if (file && begins)
            fprintf(file, "step,track,x,y\n");
        for (int64_t row = 0; file && row < droplets.rows; row++)
            fprintf(file, "%d,%" PRId64 ",%.6f,%.6f\n", step, track[row], x[row], y[row]);
        if (!file || ferror(file) || fclose(file) != 0)
            require(vf_fail(VF_ERROR_IO, "cannot write %s: %s", path, strerror(errno)));
    }
}

/* The library's part of a frame. Its counts are those of all ranks. */
static void track_frame(const options *o, const solver *s, vf_tracker *tracker,
                        const vf_field *density, int step)
{
    vf_frame frame;
    require(vf_tracker_step(tracker, density, &frame));
    if (frame.nans > 0)
        stop("the simulation has become unstable; drive it more gently");
    if (s->rank == 0)
        printf("%d,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "\n", step,
               frame.droplets, frame.links, frame.lost, frame.gained,
               frame.events_of_kind[VF_EVENT_T1]);
    if (o->centres && frame.frame % o->centres_every == 0)
        write_centres(s, tracker, o->centres, step);
    if (o->fields)
        write_snapshot(s, density, o->fields, step);
}

static double time_when_idle(const solver *s)
{
    s->device.wait();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

/* Returns the seconds for which the solver stood still. */
static double flow(const options *o, solver *s, vf_tracker *tracker)
{
    double tracking = 0;
    for (int step = 0; step <= o->steps; step += o->every) {
        const int next_steps = step < o->steps ? o->every : 0;
        const vf_field density = lend_density(s);
        if (o->overlap) {
            advance(s, next_steps);
            track_frame(o, s, tracker, &density, step);
        } else {
            const double start = time_when_idle(s); /* only the timing needs this wait */
            track_frame(o, s, tracker, &density, step);
            tracking += MPI_Wtime() - start;
            advance(s, next_steps);
        }
    }
    return tracking;
}

static void simulate(const options *o, solver *s, vf_tracker *tracker)
{
    const totals before = measure_totals(s);
    const double start = time_when_idle(s);
    advance(s, o->relax);
    const double relaxed = time_when_idle(s);

    s->lattice.upper_speed = (float)o->wall_speed;
    s->lattice.lower_speed = o->post_period ? 0 : (float)-o->wall_speed;
    s->lattice.acceleration = (float)o->acceleration;
    if (s->rank == 0)
        printf("step,droplets,links,lost,gained,t1\n");
    const double tracking = flow(o, s, tracker), flowing = time_when_idle(s) - relaxed;

    const totals after = measure_totals(s);
    if (s->rank != 0)
        return;
    fprintf(stderr, "mean speed %.4g; the masses changed by parts of %.2g and %.2g\n", after.speed,
            after.mass[0] / before.mass[0] - 1, after.mass[1] / before.mass[1] - 1);
    fprintf(stderr, "%.5g ms a step at rest, %.5g ms with tracking\n",
            1e3 * (relaxed - start) / fmax(o->relax, 1), 1e3 * flowing / o->steps);
    if (!o->overlap)
        fprintf(stderr, "tracking took %.3g ms a frame, or %.3g%% of the time of flow\n",
                1e3 * tracking / (o->steps / (double)o->every + 1), 100 * tracking / flowing);
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    const options o = read_options(argc, argv);
    vf_exchange *exchange = NULL;
    require(vf_mpi_exchange_create(MPI_COMM_WORLD, &exchange));
    solver s = create_solver(&o, exchange);
    vf_context *context = create_context(&s, exchange);
    vf_tracker *tracker = create_tracker(context, &s.lattice);

    simulate(&o, &s, tracker);

    vf_tracker_destroy(tracker);
    vf_context_destroy(context);
    destroy_solver(&s);
    vf_mpi_exchange_destroy(exchange);
    MPI_Finalize();
    return 0;
}
