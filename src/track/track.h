/* The stages that follow droplets from Past to Now, and what a tracker holds for them. */
#ifndef VF_TRACK_H
#define VF_TRACK_H

#include "events.h"
#include "ghosts.h"

typedef struct vf_state vf_state;

typedef struct {
    vf_buffer letters, delivered;
    vf_buffer sums, doubts, claims, neighbours, courses, proposals, probes, other_probes;
    vf_buffer listed, listed_count, grounds;
    vf_buffer held_courses, held_proposals, held_probes, held_fates, held_sizes[2];
    vf_buffer most_overlap[2], hubs[2], families[2], drifts[2]; /* Now, then Past */
    vf_buffer runs_before, runs, kin_before;
} vf_track_buffers;

/* choices.c and match.c */
void vf_choose_partners(vf_tracker *t);
void vf_match_droplets(vf_tracker *t);
vf_droplets vf_droplets_of(const vf_state *state);
/* Points `own` at one frame and `other` at the other. */
void vf_face(const vf_tracker *t, vf_pair_args *a, bool own_is_past);

/* flow.c. Changes the fates if nearest centres cannot be trusted. */
typedef enum {
    VF_NEAREST_STANDS,
    VF_NEAREST_MENDED,
    VF_FLOW_FOLLOWED, /* and a field's droplets have their drifts */
    VF_FLOW_UNKNOWN
} vf_flow_outcome;
vf_flow_outcome vf_follow_flow(vf_tracker *t, const vf_pair_args *pairs);

/* lineage.c. Sets has_kin if fates may have changed. Returns true if it has planned other ghosts.
 */
bool vf_trace_lineage(vf_tracker *t, bool with_drifts);

/* letters.c. Takes the letters to the owners of their droplets, and says how many came here. The
 * reply brings them back as those have changed them. */
vf_range vf_deliver(vf_tracker *t, const vf_state *to, vf_letter **letters, vf_range count);
vf_letter *vf_reply(vf_tracker *t, vf_letter *delivered);

/* events.c */
void vf_diff_graphs(vf_tracker *t, vf_event_args *args);
void vf_group_changes(vf_tracker *t, vf_event_args *args);

#endif
