/* From a frame's flags to its droplets and their sites. */
#include "tracker.h"

/* Numbers the clusters of at least `min_size` sites as if they were the droplets, and names their
 * strands, for a further step to build on. */
static void find_all_clusters(vf_tracker *t, vf_label_args *a, int64_t min_size)
{
    t->never_recorded = true;
    a->min_size = min_size;
    a->max_size = INT64_MAX;
    a->keeps_percolating = true;
    vf_find_clusters(t, a);
    vf_number_droplets(t);
    vf_find_strand_owners(t, a);
    vf_clear_tally(&t->tallies, VF_SEAM_EDGES);
}

/* Turns the flags into labelled rows. */
static void separate(vf_tracker *t, vf_label_args *a)
{
    vf_erode_to_cores(t, &a->sites);
    find_all_clusters(t, a, t->config.min_size);
    vf_grow_cores(t, &a->sites);
    *a = vf_describe_slab(t, true);
}

void vf_find_droplets(vf_tracker *t)
{
    vf_label_args *a = &t->field.clusters;
    vf_place_field(t);
    *a = vf_describe_slab(t, t->config.labelled);
    vf_apply_mask(t->device, a, vf_up_to(t->has_mask ? a->sites.own_words : 0));
    if (t->config.labelled) {
        find_all_clusters(t, a, 1);
        vf_join_parts(t, a);
        return;
    }
    if (t->config.separate > 0)
        separate(t, a);
    vf_find_clusters(t, a);
}

void vf_name_strands(vf_tracker *t)
{
    vf_label_args *a = &t->field.clusters;
    vf_field_frame *frame = &t->now->field;
    if (t->config.labelled)
        vf_name_by_parts(t);
    else
        vf_find_strand_owners(t, a);
    frame->sites = a->sites;
}

vf_sites vf_sites_of(vf_tracker *t, const vf_field_frame *frame)
{
    const vf_state *state = frame == &t->now->field ? t->now : t->past;
    const uint32_t *count = &state->counts->tally[VF_STRANDS];
    vf_sites sites = frame->sites;
    if (t->device->recording)
        sites.strands = (vf_range){t->tallies.room[VF_STRANDS], count};
    else if (sites.strands.count) /* the frame was replayed */
        sites.strands = vf_up_to(vf_read_count(t->device, count));
    return sites;
}
