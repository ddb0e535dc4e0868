/* Sets the emulsion up, and steps it on any number of ranks. */
#include "solver.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIAMETER 23.92
#define GAP 6.4
#define DENSE 1.4f
#define DILUTE 0.1f
#define MASS_SPREAD 0.24 /* wider spreads can be unstable */

void stop(const char *message)
{
    fprintf(stderr, "emulsion: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static device choose_device(const char *wish, int node_rank)
{
    device gpu;
    int has_gpu = strcmp(wish, "cpu") != 0 && open_gpu(node_rank, &gpu), all_have = 0;
    MPI_Allreduce(&has_gpu, &all_have, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (!all_have && strcmp(wish, "gpu") == 0)
        refuse("not every rank has a GPU, or this build has no CUDA; try --device cpu");
    return has_gpu && all_have ? gpu : cpu_device();
}

/* In [-1, 1), and a function of the disc alone, so that ranks agree. */
static double random_for_disc(int seed, int row, int column)
{
    uint64_t bits = (uint64_t)seed;
    for (int round = 0; round < 4; round++) {
        bits = (bits + (uint64_t)(round == 1 ? row : round == 2 ? column : 1)) * 0x9e3779b97f4a7c15;
        bits ^= bits >> 29;
    }
    return (double)(bits >> 11) * 0x1p-52 - 1;
}

/* As many discs as fit, spread evenly. Returns the density of fluid 1 in a disc, or 0 outside. */
static float disc_density(const options *o, int x, int y)
{
    const double margin = GAP + DIAMETER / 2, span = o->ny - 2 * margin;
    const int columns = (int)(o->nx / (DIAMETER + GAP));
    const int last_row = (int)(span / (sqrt(0.75) * (DIAMETER + GAP)));
    const double pitch_x = (double)o->nx / columns, pitch_y = span / fmax(last_row, 1);
    const int row = (int)fmin(fmax(round((y + 0.5 - margin) / pitch_y), 0), last_row);
    const double along = x / pitch_x + 0.5 * (row % 2);
    const double dx = (along - round(along)) * pitch_x, dy = y + 0.5 - margin - row * pitch_y;
    if (dx * dx + dy * dy > DIAMETER * DIAMETER / 4)
        return 0;
    return DENSE +
           (float)(MASS_SPREAD * random_for_disc(o->seed, row, (int)round(along) % columns));
}

static void fill_row(const options *o, const lattice *l, int y, float *row)
{
    static const float walls[2][2] = {{0.612f, 0.612f}, {6.0f, 0.1f}};
    memset(row, 0, sizeof *row * QUANTITIES * l->pitch);
    for (int x = 0; x < l->nx; x++) {
        const float disc = disc_density(o, x, y);
        const float fluids[2] = {disc > 0 ? DILUTE : DENSE, disc > 0 ? disc : DILUTE};
        const float *rho = is_solid(l, x, y) ? walls[o->wetted] : fluids;
        for (int fluid = 0; fluid < 2; fluid++) {
            row[(DENSITY + fluid) * l->pitch + x] = rho[fluid];
            row[(PSI + fluid) * l->pitch + x] = pseudopotential(rho[fluid]);
        }
    }
}

static size_t slab_bytes(const lattice *l, int quantities)
{
    return sizeof(float) * row_start(l, l->first + l->rows + HALO, quantities);
}

static size_t halo_bytes(const lattice *l)
{
    return sizeof(float) * HALO * QUANTITIES * l->pitch;
}

solver create_solver(const options *o, const vf_exchange *exchange)
{
    if (o->ny / exchange->size < HALO)
        refuse("each rank needs %d rows; use at most %d ranks", HALO, o->ny / HALO);
    int64_t first = 0, rows = 0;
    vf_even_slab(o->ny, exchange->rank, exchange->size, &first, &rows);
    solver s = {.device = choose_device(o->device, exchange->node_rank),
                .lattice = {.nx = o->nx,
                            .ny = o->ny,
                            .post_period = o->post_period,
                            .first = (int)first,
                            .rows = (int)rows,
                            .pitch = (o->nx + 31) / 32 * 32},
                .rank = exchange->rank,
                .ranks = exchange->size};
    lattice *l = &s.lattice;
    const size_t bytes = slab_bytes(l, QUANTITIES);
    float *start = cpu_device().allocate(bytes);
#pragma omp parallel for
    for (int y = l->first - HALO; y < l->first + l->rows + HALO; y++)
        fill_row(o, l, y, start + row_start(l, y, QUANTITIES));
    float **states[] = {&l->state, &l->next, &s.spare};
    for (int i = 0; i < 3; i++) {
        *states[i] = s.device.allocate(bytes);
        s.device.copy(*states[i], start, bytes);
    }
    free(start);
    l->velocities = s.device.allocate(slab_bytes(l, VELOCITIES));
    s.outgoing = cpu_device().allocate(halo_bytes(l));
    s.incoming = cpu_device().allocate(halo_bytes(l));
    return s;
}

void destroy_solver(solver *s)
{
    s->device.release(s->lattice.state);
    s->device.release(s->lattice.next);
    s->device.release(s->lattice.velocities);
    s->device.release(s->spare);
    free(s->outgoing);
    free(s->incoming);
}

/* Sends the rows from `sent` on to the rank that is `way` from this one, through the host. */
static void pass_halo(solver *s, int way, int sent, int received)
{
    const lattice *l = &s->lattice;
    const int to = s->rank + way, from = s->rank - way, bytes = (int)halo_bytes(l);
    const bool sends = to >= 0 && to < s->ranks, receives = from >= 0 && from < s->ranks;
    if (sends)
        s->device.copy(s->outgoing, l->state + row_start(l, sent, QUANTITIES), bytes);
    MPI_Sendrecv(s->outgoing, bytes, MPI_BYTE, sends ? to : MPI_PROC_NULL, 0, s->incoming, bytes,
                 MPI_BYTE, receives ? from : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (receives)
        s->device.copy(l->state + row_start(l, received, QUANTITIES), s->incoming, bytes);
}

static void swap(float **a, float **b)
{
    float *kept = *a;
    *a = *b;
    *b = kept;
}

void advance(solver *s, int steps)
{
    lattice *l = &s->lattice;
    const int end = l->first + l->rows;
    for (int step = 0; step < steps; step++) {
        if (l->next == s->lent)
            swap(&l->next, &s->spare);
        s->device.update(l, COLLIDE, l->first - 1, l->rows + 2);
        s->device.update(l, STREAM, l->first, l->rows);
        swap(&l->state, &l->next);
        pass_halo(s, 1, end - HALO, l->first - HALO);
        pass_halo(s, -1, l->first, end);
    }
}

vf_field lend_density(solver *s)
{
    const lattice *l = &s->lattice;
    s->lent = l->state;
    s->device.publish();
    return (vf_field){.data = l->state + row_start(l, l->first, QUANTITIES) + DENSITY * l->pitch,
                      .type = VF_FLOAT32,
                      .memory = s->device.memory,
                      .row_stride = QUANTITIES * l->pitch};
}

totals measure_totals(const solver *s)
{
    const lattice *l = &s->lattice;
    float *row = s->incoming;
    double own[3] = {0}, all[3];
    for (int y = l->first; y < l->first + l->rows; y++) {
        s->device.copy(row, l->state + row_start(l, y, QUANTITIES), halo_bytes(l) / HALO);
        for (int x = 0; x < l->nx; x++)
            for (int fluid = 0; fluid < 2 && !is_solid(l, x, y); fluid++) {
                const double rho = row[(DENSITY + fluid) * l->pitch + x];
                own[fluid] += rho;
                own[2] += rho * row[MIXTURE_UX * l->pitch + x];
            }
    }
    MPI_Allreduce(own, all, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return (totals){{all[0], all[1]}, all[2] / (all[0] + all[1])};
}
