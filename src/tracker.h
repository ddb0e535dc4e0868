/* What a tracker holds, and the stages that a frame goes through. */
#ifndef VF_TRACKER_H
#define VF_TRACKER_H

#include "field/field.h"
#include "ghosts.h"
#include "neighbours/rules.h"
#include "sites/samples.h"
#include "tally.h"
#include "track/track.h"

/* The results of the link stage, by droplet. */
typedef struct {
    vf_buffer offsets, links, areas, stars, volumes;
} vf_graph;

/* Past or Now. A rank owns a stretch of indices, whose results it keeps. To search among points
 * it holds, besides, copies of those that lie in or near its slab. One rank holds what it owns. */
struct vf_state {
    vf_counts *counts; /* on the device */
    vf_range own, held, link_ends;
    int64_t first, total;
    uint64_t *ends;         /* for each rank: the index after its last droplet */
    uint64_t *id_splitters; /* for each rank: the id that the next begins with */
    vf_slab *slabs;
    double low[3], high[3]; /* bounds of all centres */
    vf_search search;
    vf_route spread; /* from owners to holders */
    vf_ghosts ghosts;
    vf_graph graph;
    /* The offsets and links of the cells, where a rule has replaced them. Matching reads these. */
    vf_graph cells;
    int64_t cell_link_ends;
    vf_field_frame field;
    struct {
        vf_buffer counts, centres, sizes, radii, held_radii, ids, tracks, choices, fates;
        vf_buffer held_points, held_indices, bin_points, bin_slots, bin_starts;
        vf_buffer tree_points, tree_slots, tree_nodes;
    } buffers;
};

enum { VF_MESSAGE_BYTES = 512 };

struct vf_tracker {
    vf_tracker_config config;
    vf_context *context;
    vf_device *device;
    vf_ranks ranks;
    vf_router router;
    vf_tallies tallies;
    bool of_points, has_ids, as_simplices;

    vf_state states[2], *past, *now;
    int64_t frames;         /* finished by this tracker */
    int64_t earlier_frames; /* of the run that it resumes */
    int64_t events;         /* in those frames */
    int64_t expected;       /* droplets that the bins are planned for */
    double band;            /* that the next frame starts with */
    vf_counts *host_counts; /* of the latest frame, on this rank */
    int64_t first_event;    /* of the latest frame, on this rank */
    bool has_results;
    bool has_kin; /* the latest frame was searched for merges and splits */

    /* Fields. */
    int64_t first_layer, layers, layer_rows, row_words;
    uint64_t *layer_ends; /* for each rank */
    vf_field_work field;
    bool has_mask;
    vf_status put_status;
    char put_message[VF_MESSAGE_BYTES];
    int64_t mask_first, mask_layers; /* of the window */

    /* Steady frames on one GPU: a recording for each of the two states as Now. */
    void *recordings[2];
    uint64_t recorded_generation[2];
    int wasteful_frames;
    int wary_frames;     /* still to come whose recording ends with the links */
    bool records_whole;  /* the recordings go on to the events */
    bool never_recorded; /* some stage in use has to wait for its counts */

    vf_route route; /* for one exchange at a time */
    vf_sorter sorter;
    vf_graph held_graph;
    vf_track_buffers track;
    vf_rule_work rule;
    vf_samples samples;
    struct {
        vf_buffer given, given_ids, survey, slabs, numbers, keys, mask_window;
        vf_buffer places, short_lengths, rows, row_areas, hard, leftovers, star_scratch;
        vf_buffer distinct, cutters, sample_rows, sample_entries;
        vf_buffer radius_range, bin_radii, tree_radii, heaviest;
        vf_buffer held_choices, lone, settled, new_before, bordering, carried;
        vf_buffer entry_offsets, entries, parents, first_keys, record_of, records, event_of, events;
        vf_buffer table;
    } buffers;
    struct {
        vf_buffer lists[4], gathered, tables[VF_TABLES];
    } host;
};

static inline bool vf_is_split(const vf_tracker *t)
{
    return t->ranks.size > 1;
}

/* tracker.c */
vf_status vf_tracker_open(vf_context *context, const vf_exchange *exchange,
                          const vf_tracker_config *config, vf_tracker **tracker);

/* space.c. Fails the device if the box is not valid. */
vf_space vf_make_space(vf_tracker *t, const vf_box *box);
vf_box vf_box_of(const vf_space *space);
vf_basis_change vf_change_of_basis(const vf_space *from, const vf_space *to);

/* points.c */
void vf_take_frame_of_points(vf_tracker *t, const vf_points *points);

/* slabs.c */
void vf_number_droplets(vf_tracker *t);
void vf_split_evenly(vf_tracker *t, const vf_sort_job *sorted, uint64_t *splitters);
void vf_plan_slabs(vf_tracker *t);
/* Gives each rank the points in and near its slab, in bins. */
void vf_deal_points(vf_tracker *t, vf_state *state);
/* Deals again, and returns true, if the work since vf_forget_reach found any band too narrow. */
bool vf_widen_bands(vf_tracker *t, vf_state *state, double *reach);
void vf_forget_reach(vf_tracker *t);

/* mask_window.c */
vf_mask vf_hold_mask(vf_tracker *t);

/* search.c */
double vf_mean_spacing(const vf_state *state, int64_t count);
void vf_build_bins(vf_tracker *t, vf_state *state);
void vf_build_tree(vf_tracker *t, vf_state *state);

/* link.c, stars.c and hard_stars.c */
void vf_build_cells(vf_tracker *t);
vf_star_args vf_build_stars(vf_tracker *t, vf_graph *graph);
void vf_finish_hard_stars(vf_tracker *t, vf_star_args *args, vf_range hard);

/* step.c */
void vf_end_stage(vf_tracker *t, vf_stage stage);
void vf_clear_counts(vf_tracker *t);
void vf_forget_recordings(vf_tracker *t);

#endif
