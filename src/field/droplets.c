/* From a frame's flags to its droplets and their sites. */
#include "tracker.h"

void vf_find_droplets(vf_tracker *t)
{
    vf_label_args *a = &t->field.clusters;
    vf_place_field(t);
    *a = vf_describe_slab(t);
    vf_apply_mask(t->device, a, vf_up_to(t->has_mask ? a->sites.own_words : 0));
    vf_find_clusters(t, a);
}

void vf_name_strands(vf_tracker *t)
{
    vf_label_args *a = &t->field.clusters;
    vf_find_strand_owners(t, a);
    vf_field_frame *frame = &t->now->field;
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
