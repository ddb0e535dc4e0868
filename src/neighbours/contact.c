/* The contact rule: links between droplets whose surfaces face each other. */
#include "neighbours/contact.h"
#include "stages.h"

enum { MOST_GAP_SITES = 250 };

static void set_reach(vf_tracker *t, vf_contact_args *a)
{
    a->gap = t->config.gap * (1 + 0x1p-40); /* so that 2.1 spans three sites of 0.7 */
    for (int k = 0; k < 3; k++)
        a->spacing[k] = t->now->search.space.spacing[k];
    for (int k = 0; k < t->config.dim; k++) {
        const double sites = a->gap / a->spacing[k];
        if (sites >= MOST_GAP_SITES + 1) {
            VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                           "a gap of %g spans %.0f sites along %c; the limit is %d", t->config.gap,
                           floor(sites), "xyz"[k], MOST_GAP_SITES);
            return;
        }
        a->reach[k] = (int)sites + 1;
        /* A line crosses a slanted film by a longer way. */
        a->line_reach[k] = a->measures ? (int)(2 * sites) + 1 : a->reach[k];
    }
    const int64_t entries = (a->reach[1] + 1) * (a->reach[2] + 1);
    a->reach_along_x = VF_RESERVE(t->device, &t->rule.buffers.reach, int, entries);
    vf_measure_reach(t->device, a, vf_up_to(entries));
}

/* Returns the number of runs. */
static uint32_t number_runs(vf_tracker *t, vf_contact_args *a, int64_t words)
{
    a->blockers.first_run = VF_RESERVE(t->device, &t->rule.buffers.first_run, uint32_t, words);
    vf_count_blocker_runs(t->device, a, vf_up_to(words));
    return vf_scan_total(t->device, a->blockers.first_run, vf_up_to(words));
}

static void list_own_blockers(vf_tracker *t, vf_contact_args *a)
{
    vf_device *device = t->device;
    const int64_t words = a->sites.own_words;
    a->blockers.rows = (vf_directory){.own = VF_NONE};
    a->blockers.bits = VF_RESERVE(device, &t->rule.buffers.bits, uint64_t, words);
    a->blockers.starts = VF_RESERVE(device, &t->rule.buffers.starts, uint64_t, words);
    vf_mark_blockers(device, a, vf_up_to(words));
    const size_t runs = number_runs(t, a, words);
    a->blockers.owners = VF_RESERVE(device, &t->rule.buffers.owners, uint64_t, runs);
    vf_fill(device, a->blockers.owners, 0xff, runs * sizeof(uint64_t));
    vf_name_blocker_runs(device, a, a->sites.strands);
}

/* The rows that this rank's runs can look at, or that can lie in the ball between a pair. */
static vf_mentions list_halo_rows(vf_tracker *t, const vf_contact_args *a)
{
    const int last = t->config.dim - 1;
    const int64_t length = t->config.size[last];
    const double longest_step = fmax(1, fmax(a->spacing[1], a->spacing[2]));
    /* Of two sites that share no side, a film takes up at least 1 - 1 / sqrt(2) of the distance. */
    const double radius = fmin(a->gap + longest_step, 3.5 * a->gap) / 2;
    const int64_t ball = a->reach[last] > 0 ? (int64_t)(radius / a->spacing[last]) + 1 : 0;
    const int64_t beyond = VF_MAX(a->line_reach[last], a->reach[last] + ball);
    const int64_t below = VF_MIN(ball, length), layers = below + VF_MIN(beyond, length);
    const size_t size = (size_t)t->layer_rows * sizeof(uint32_t);
    uint32_t *rows = vf_reserve_host(&t->ranks, &t->host.lists[0], (size_t)layers * size);
    int64_t count = 0;
    for (int64_t i = -below; rows && t->layers > 0 && i < layers - below; i++) {
        const int64_t layer = t->first_layer + i + (i < 0 ? 0 : t->layers);
        if (!t->config.periodic[last] && (layer < 0 || layer >= length))
            continue;
        for (int64_t row = 0; row < t->layer_rows; row++)
            rows[count++] = (uint32_t)((layer + length) % length * t->layer_rows + row);
    }
    const void *data = vf_upload(t->device, &t->buffers.keys, rows, (size_t)count * sizeof *rows);
    return (vf_mentions){data, 0, sizeof *rows, count};
}

/* Rows of sites travel as the ghosts of droplets do. */
static void fetch_halo(vf_tracker *t, vf_contact_args *a)
{
    vf_device *device = t->device;
    vf_ghosts *ghosts = &t->now->ghosts;
    uint64_t ends[t->ranks.size];
    for (int r = 0; r < t->ranks.size; r++)
        ends[r] = t->layer_ends[r] * (uint64_t)t->layer_rows;
    if (ends[t->ranks.size - 1] > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the rule contact takes at most 2^31 - 1 rows");
    const vf_mentions halo = list_halo_rows(t, a);
    vf_plan_ghosts(&t->router, ends, &halo, 1, ghosts);

    const int64_t own_rows = t->layers * t->layer_rows;
    const size_t row_bytes = (size_t)t->row_words * sizeof(uint64_t);
    a->row_starts = VF_RESERVE(device, &t->rule.buffers.marks, uint32_t, own_rows);
    vf_find_rows_of_runs(device, a, vf_up_to(own_rows + 1));
    vf_fetch(&t->router, ghosts, &t->rule.buffers.bits, row_bytes);
    vf_fetch(&t->router, ghosts, &t->rule.buffers.starts, row_bytes);
    vf_fetch_rows(&t->router, ghosts,
                  (vf_rows){&t->rule.buffers.marks, &t->rule.buffers.owners, sizeof(uint64_t)});
    a->blockers = (vf_blockers){.rows = ghosts->directory,
                                .bits = t->rule.buffers.bits.data,
                                .starts = t->rule.buffers.starts.data,
                                .owners = t->rule.buffers.owners.data};
    const int64_t words = (own_rows + ghosts->directory.ghost_count) * t->row_words;
    if (words > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "one rank's slab and halo have over 2^37 sites; use more ranks");
    number_runs(t, a, words);
}

void vf_link_by_contact(vf_tracker *t)
{
    vf_device *device = t->device;
    vf_contact_args a = {.sites = vf_sites_of(t, &t->now->field),
                         .fluid = t->has_mask ? t->field.mask.bits.data : NULL,
                         .measures = t->config.measure_cells,
                         .too_far = VF_RESERVE(device, &t->rule.buffers.alarm, uint32_t, 0)};
    set_reach(t, &a);
    list_own_blockers(t, &a);
    if (vf_is_split(t))
        fetch_halo(t, &a);
    vf_fill(device, a.too_far, 0, sizeof *a.too_far);
    a.set = vf_open_link_set(t);
    do
        vf_look_across_films(device, &a, vf_up_to(a.sites.own_words));
    while (vf_set_overflowed(t, &a.set));
    if (vf_read_count(device, a.too_far))
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "two droplets meet across over %d periods; the box is too small for them",
                       VF_MAX_SHIFT);
    vf_graph_from_set(t, a.set);
}
