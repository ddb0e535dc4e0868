/* Labelled input: the sites of one value are one droplet, even where they lie apart.
 *
 * The connected parts are found as if they were droplets. All the parts of one label then meet on
 * one rank, which gives their sums to the first. */
#include "tracker.h"

/* Takes an item of each part to the rank of its label; `reply` brings one back. */
static void *forward(vf_tracker *t, void *items, size_t size, vf_buffer *out)
{
    return vf_is_split(t) ? vf_send(&t->router, &t->route, items, size, out) : items;
}

static void *reply(vf_tracker *t, void *answers, size_t size, vf_buffer *out)
{
    return vf_is_split(t) ? vf_answer(&t->router, &t->route, answers, size, out) : answers;
}

static void plan_meeting(vf_tracker *t, const vf_part *parts, int64_t count)
{
    uint64_t splitters[t->ranks.size];
    for (int r = 0; r < t->ranks.size; r++)
        splitters[r] = UINT64_MAX / (uint64_t)t->ranks.size * (uint64_t)(r + 1);
    vf_plan_by_key(&t->router, parts ? &parts->key : NULL, sizeof *parts, count, splitters,
                   &t->route);
}

static void total_labels(vf_tracker *t, vf_part_args *p)
{
    vf_device *device = t->device;
    vf_part_work *work = &t->field.parts;
    if (vf_is_split(t))
        plan_meeting(t, p->parts, work->own.bound);
    p->parts = forward(t, p->parts, sizeof *p->parts, &work->buffers.parts);
    const vf_range met = vf_up_to(vf_is_split(t) ? t->route.received : work->own.bound);
    p->sort = vf_plan_sort(device, &t->sorter, met.bound, 64);
    p->leaders = VF_RESERVE(device, &work->buffers.leaders, uint32_t, met.bound);
    vf_key_parts(device, p, met);
    vf_sort(device, &p->sort);
    vf_total_parts(device, p, met);
    p->parts = reply(t, p->parts, sizeof *p->parts, &work->buffers.parts);
}

void vf_join_parts(vf_tracker *t, const vf_label_args *connected)
{
    vf_device *device = t->device;
    vf_part_work *work = &t->field.parts;
    vf_part_args *p = &work->args;
    const vf_range strands = connected->sites.strands, own = work->own = t->now->own;
    const vf_mentions named = VF_LINK_MENTIONS(connected->sites.owners, strands.bound);
    vf_plan_ghosts(&t->router, t->now->ends, &named, 1, &t->now->ghosts);
    *p = (vf_part_args){.label = *connected,
                        .parts = VF_RESERVE(device, &work->buffers.parts, vf_part, own.bound),
                        .directory = t->now->ghosts.directory};
    vf_list_parts(device, p, strands);
    total_labels(t, p);

    vf_choose_as_configured(t, &p->label);
    p->label.sums =
        vf_reserve_sums(t, &t->field.buffers.sums, &t->field.buffers.high_sums, own.bound);
    vf_make_clusters_of_parts(device, p, own);
    vf_keep_droplets(t, &p->label, own);
}

void vf_name_by_parts(vf_tracker *t)
{
    vf_device *device = t->device;
    vf_part_work *work = &t->field.parts;
    vf_part_args *p = &work->args;
    p->label.first_droplet = (uint32_t)t->now->first;
    p->droplets = VF_RESERVE(device, &work->buffers.droplets, uint32_t, work->own.bound);
    vf_name_leaders(device, p, work->own);
    const size_t size = sizeof *p->droplets;
    const void *met = forward(t, p->droplets, size, &work->buffers.droplets);
    void *spread =
        vf_pick_items(device, met, size, p->leaders, p->sort.count, &work->buffers.spread);
    p->droplets = reply(t, spread, size, &work->buffers.droplets);

    p->owners = VF_RESERVE(device, &work->buffers.owners, uint64_t, work->own.bound);
    vf_name_parts(device, p, work->own);
    vf_fetch(&t->router, &t->now->ghosts, &work->buffers.owners, sizeof *p->owners);
    p->owners = work->buffers.owners.data;
    vf_rename_strands(device, p, p->label.sites.strands);
}
