/* Finishes the stars that the first pass gave up: by the tree, and failing that by a sample. */
#include "laguerre/laguerre.h"

/* Vertices that a team first has room for, and the most memory that all teams may take. */
enum { FIRST_CELL_ROOM = 1024, CELL_GROWTH = 8, MOST_SCRATCH = 1 << 30 };

/* The doubling sample costs about as much for each point as this many steps down the tree. */
enum { EFFORT_PER_POINT = 600, SAMPLE_ENTRIES_PER_POINT = 64 };

typedef void star_kernel(vf_device *, const vf_star_args *, vf_range);

/* By whether cells are weighted, and by dimension. */
static star_kernel *const second_pass[2][2] = {
    {vf_stars_by_tree2, vf_stars_by_tree3},
    {vf_weighted_stars_by_tree2, vf_weighted_stars_by_tree3}};
static star_kernel *const last_pass[2][2] = {{vf_exact_stars2, vf_exact_stars3},
                                             {vf_weighted_exact_stars2, vf_weighted_exact_stars3}};

/* Returns how many of the cells were left unfinished. */
static int64_t run_teams(vf_tracker *t, star_kernel *kernel, vf_star_args *a, int64_t cells)
{
    vf_device *device = t->device;
    const size_t each = VF_EXACT_STAR_BYTES(a->cell_room);
    const int64_t teams =
        VF_MIN(VF_MIN(cells, device->teams), VF_MAX(1, (int64_t)(MOST_SCRATCH / each)));
    a->scratch = vf_reserve_bytes(device, &t->buffers.star_scratch, (size_t)teams * each);
    vf_fill(device, &a->counts->hard_taken, 0, sizeof a->counts->hard_taken);
    kernel(device, a, vf_up_to(teams * device->team_size));
    const int64_t left = vf_settle(&t->tallies, VF_CROWDED_CELLS).bound;
    if (left > 0) {
        vf_clear_tally(&t->tallies, VF_CROWDED_CELLS);
        a->cell_room *= CELL_GROWTH;
    }
    return left;
}

/* Returns false if some room has had to grow, and the sample must begin again. */
static bool run_sample_step(vf_tracker *t, vf_star_args *a, vf_sample_step step, int64_t cells)
{
    a->sample.step = step;
    a->sample.count = (uint32_t)cells;
    return run_teams(t, t->config.dim == 2 ? vf_sample_stars2 : vf_sample_stars3, a, cells) == 0 &&
           !vf_outgrew(&t->tallies, VF_SAMPLE_ENTRIES);
}

static bool double_sample(vf_tracker *t, vf_star_args *a, int64_t distinct, int64_t left)
{
    vf_sample *s = &a->sample;
    const size_t cutter_bytes = (size_t)t->now->held.bound * sizeof *s->cutters;
    s->room = t->tallies.room[VF_SAMPLE_ENTRIES];
    s->entries = VF_RESERVE(t->device, &t->buffers.sample_entries, vf_sample_entry, s->room);
    vf_clear_tally(&t->tallies, VF_SAMPLE_ENTRIES);
    bool fits = run_sample_step(t, a, VF_START_SAMPLE, 1);
    for (s->stride = 1U << (vf_bits_for(distinct - 1) - 1); fits && s->stride > 0; s->stride /= 2) {
        const int64_t cells = (distinct - 1) / s->stride + 1;
        vf_fill(t->device, s->cutters, 0xff, cutter_bytes);
        fits = run_sample_step(t, a, VF_PLACE_NEW, cells / 2) &&
               (s->stride == 1 || run_sample_step(t, a, VF_REBUILD_ALL, cells));
    }
    return fits && run_sample_step(t, a, VF_WRITE_STARS, left);
}

static void finish_by_sample(vf_tracker *t, vf_star_args *a, int64_t left)
{
    vf_device *device = t->device;
    const vf_range held = t->now->held;
    vf_sample *s = &a->sample;
    s->distinct = VF_RESERVE(device, &t->buffers.distinct, uint32_t, held.bound);
    s->cutters = VF_RESERVE(device, &t->buffers.cutters, uint32_t, held.bound);
    s->rows = VF_RESERVE(device, &t->buffers.sample_rows, vf_stretch, held.bound);
    vf_mark_first_twins(device, a, held);
    const int64_t distinct = vf_scan_total(device, s->cutters, held);
    vf_list_first_twins(device, a, held);
    uint32_t *room = &t->tallies.room[VF_SAMPLE_ENTRIES];
    *room = (uint32_t)VF_MAX(*room, VF_MIN(SAMPLE_ENTRIES_PER_POINT * distinct, INT32_MAX));
    a->cell_room = FIRST_CELL_ROOM;
    while (device->status == VF_OK && !double_sample(t, a, distinct, left))
        ;
}

static void run_last_pass(vf_tracker *t, vf_star_args *a)
{
    vf_device *device = t->device;
    a->unfinished = a->hard; /* which is done with */
    a->cell_room = FIRST_CELL_ROOM;
    a->most_effort = (uint64_t)(EFFORT_PER_POINT * t->now->held.bound);
    int64_t left = vf_settle(&t->tallies, VF_EXACT_STARS).bound;
    if (left > 0)
        vf_fill(device, &a->counts->effort, 0, sizeof a->counts->effort);
    star_kernel *const kernel = last_pass[vf_is_weighted(t)][t->config.dim - 2];
    while (left > 0 && (left = run_teams(t, kernel, a, left)) > 0) {
        const uint32_t count = (uint32_t)left;
        uint64_t effort;
        vf_copy(device, a->leftovers, a->unfinished, count * sizeof *a->unfinished);
        vf_transfer(device, &a->counts->tally[VF_EXACT_STARS], &count, sizeof count);
        vf_download(device, &effort, &a->counts->effort, sizeof effort);
        /* The sample's walk needs every point to have a cell. */
        if (vf_is_weighted(t) && vf_radii_differ(t))
            a->most_effort = UINT64_MAX;
        if (effort > a->most_effort) {
            finish_by_sample(t, a, left);
            return;
        }
    }
}

void vf_finish_hard_stars(vf_tracker *t, vf_star_args *a, vf_range hard)
{
    vf_device *device = t->device;
    vf_build_tree(t, t->now);
    a->search = t->now->search;
    if (vf_is_weighted(t))
        vf_radii_into_tree(t, &a->radii);
    a->hard = VF_RESERVE(device, &t->buffers.hard, uint32_t, hard.bound);
    a->leftovers = VF_RESERVE(device, &t->buffers.leftovers, uint32_t, hard.bound);
    vf_list_hard_stars(device, a, t->now->held);
    const vf_range second = vf_settle(&t->tallies, VF_TREE_STARS);
    /* A few stars are done sooner by a team each than by a thread each. */
    a->skip_second_pass = second.bound <= 8LL * device->teams;
    second_pass[vf_is_weighted(t)][t->config.dim - 2](device, a, second);
    run_last_pass(t, a);
}
