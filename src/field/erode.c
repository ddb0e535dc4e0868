/* Erodes the droplet phase to its cores: the sites farther than a radius from all background. */
#include "tracker.h"

#include <stdlib.h>

static bool is_in_ball(const vf_tracker_config *c, int64_t x, int64_t y, int64_t z)
{
    const double along_y = (double)y * (c->spacing[1] / c->spacing[0]);
    const double along_z = (double)z * (c->spacing[2] / c->spacing[0]);
    return sqrt((double)(x * x) + along_y * along_y + along_z * along_z) <= c->separate;
}

/* In sites. Beyond one period an upright axis only repeats itself. */
static int64_t ball_reach(const vf_tracker_config *c, const vf_tiling *tiling, int axis)
{
    const bool sheared = axis == 1 ? tiling->xy : axis == 2 && (tiling->xz || tiling->yz);
    int64_t reach[3] = {0, 0, 0};
    reach[axis] = (int64_t)(c->separate * c->spacing[0] / c->spacing[axis]) + 1;
    while (!is_in_ball(c, reach[0], reach[1], reach[2]))
        reach[axis]--;
    return sheared ? reach[axis] : VF_MIN(reach[axis], c->size[axis] - 1);
}

static int longest_first(const void *first, const void *second)
{
    const vf_chord *a = first, *b = second;
    return a->reach != b->reach ? b->reach - a->reach
                                : (a->offset > b->offset) - (a->offset < b->offset);
}

static void list_chords(vf_tracker *t, vf_erode_args *a, int64_t longest)
{
    const size_t room = (size_t)((2 * a->pad[1] + 1) * (2 * a->pad[2] + 1));
    vf_chord *chords = vf_reserve_host(&t->ranks, &t->host.lists[0], room * sizeof *chords);
    if (!chords)
        return;
    for (int64_t z = -a->pad[2]; z <= a->pad[2]; z++)
        for (int64_t y = -a->pad[1], reach = 0; y <= a->pad[1]; y++) {
            while (reach < longest && is_in_ball(&t->config, reach + 1, y, z))
                reach++;
            while (reach >= 0 && !is_in_ball(&t->config, reach, y, z))
                reach--;
            if (reach >= 0)
                chords[a->chord_count++] =
                    (vf_chord){(int32_t)((z * a->padded[1] + y) * a->padded[0]), (int32_t)reach};
        }
    qsort(chords, (size_t)a->chord_count, sizeof *chords, longest_first);
    a->chords = vf_upload(t->device, &t->field.buffers.chords, chords,
                          (size_t)a->chord_count * sizeof *chords);
}

/* Returns the words of the padded background. */
static int64_t plan_padding(vf_tracker *t, const vf_sites *sites, vf_erode_args *a)
{
    const int64_t own[3] = {t->row_words, sites->own_rows, sites->own_planes};
    double words = 1;
    for (int k = 0; k < 3; k++) {
        const int64_t reach = ball_reach(&t->config, &sites->tiling, k);
        a->pad[k] = k == 0 ? (reach + 63) / 64 : reach;
        a->padded[k] = own[k] + 2 * a->pad[k];
        words *= (double)a->padded[k];
    }
    if (words > INT32_MAX)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "a slab and the radius %g round it hold over 2^37 sites; use a smaller "
                       "radius to separate, or more ranks",
                       t->config.separate);
    return t->device->status == VF_OK && t->layers > 0 ? (int64_t)words : 0;
}

void vf_erode_to_cores(vf_tracker *t, const vf_sites *sites)
{
    vf_device *device = t->device;
    const size_t row_bytes = (size_t)t->row_words * sizeof(uint64_t);
    vf_erode_args a = {.cores = t->now->field.buffers.flags.data};
    const int64_t words = plan_padding(t, sites, &a);
    a.slab = vf_plan_margins(t, sites, words > 0 ? a.pad[t->config.dim - 1] : 0);
    uint64_t *phase = vf_reserve_with_margins(t, &a.slab, &t->field.buffers.phase, row_bytes);
    vf_copy(device, phase, a.cores, sites->own_words * sizeof *phase);
    vf_fetch_margins(t, &a.slab, phase, row_bytes);
    a.phase = phase;
    a.background = VF_RESERVE(device, &t->field.buffers.background, uint64_t, words);
    list_chords(t, &a, ball_reach(&t->config, &sites->tiling, 0));
    vf_pad_background(device, &a, vf_up_to(words));
    vf_erode_phase(device, &a, vf_up_to(sites->own_words));
}
