/* The stages that turn a field into droplets, and what a tracker holds for them. */
#ifndef VF_FIELD_H
#define VF_FIELD_H

#include "keys.h"
#include "separate.h"
#include "tally.h"

/* A field's rows as they come in, one bit a site. */
typedef struct {
    vf_buffer bits;
    int64_t rows; /* so far */
} vf_bit_rows;

/* What Past and Now each keep. Kernels get `sites` from vf_sites_of. */
typedef struct {
    vf_sites sites;
    struct {
        vf_buffer flags, starts, first_strand, heads, owners;
    } buffers;
} vf_field_frame;

/* Lees-Edwards offsets, of at most half a period. */
typedef struct {
    double xy, xz, yz;
} vf_shear;

/* Labelled rows on their way in. */
typedef struct {
    vf_buffer starts, first_key, keys, fault;
} vf_key_chunk;

typedef struct {
    vf_part_args args;
    vf_range own;
    struct {
        vf_buffer parts, leaders, droplets, spread, owners;
    } buffers;
} vf_part_work;

typedef struct {
    vf_shear shear;
    int64_t rows; /* of the frame, so far */
    vf_bit_rows mask;
    uint64_t *pinned_bits;
    uint64_t host_nans;
    vf_label_args clusters; /* of Now */
    int64_t pieces;         /* of those, the pieces on seams that they have absorbed */
    size_t key_count;       /* of this rank's rows so far */
    vf_key_chunk host_chunk;
    vf_buffer pulled; /* on the host: a few rows for each thread */
    vf_part_work parts;
    struct {
        vf_key_chunk chunk;
        vf_buffer keys, first_key;
        vf_buffer phase, background, chords, labels, queued_in, queues[2], growth;
        vf_buffer first_contact, contacts, parents, cluster_at_root;
        vf_buffer sums, high_sums, marks, droplet_of, shape, cut;
        vf_buffer edges, node_of, hook_of, hooks, node_first, node_marks, node_sums, node_high_sums;
        vf_buffer node_shifts, node_droplets, pieces, piece_ranks, other_pieces;
    } buffers;
} vf_field_work;

/* limit.c. Returns false if no integer of the job's type passes the threshold. */
bool vf_set_limit(vf_flag_job *job, double threshold);

/* flag.c. Rows are not yet safe to change when vf_put_rows returns. */
void vf_put_rows(vf_tracker *t, const vf_field *field, bool is_mask);
/* Returns how many rows the field has, or 0 if they are not the next ones or cannot be read. */
int64_t vf_check_rows(vf_tracker *t, const vf_field *field, int64_t taken, const char *what);
void vf_require_all_rows(vf_tracker *t, int64_t taken, const char *what);
/* Checks that the frame is whole. Collective. */
void vf_close_rows(vf_tracker *t);
/* Readies the tracker for the next frame's rows, whether or not this one had all of its own. */
void vf_reset_rows(vf_tracker *t);
void vf_free_field(vf_tracker *t);
/* vf_leave for a call that is not collective: the next frame returns a failure on all ranks. */
vf_status vf_leave_for_frame(vf_tracker *t);

/* droplets.c. Collective. */
void vf_find_droplets(vf_tracker *t);
/* Gives each strand of Now its droplet, once those are numbered. */
void vf_name_strands(vf_tracker *t);
/* The sites of Past, or of Now once its strands are named; also while recording. After a frame,
 * the latest is t->past. Not collective. */
vf_sites vf_sites_of(vf_tracker *t, const vf_field_frame *frame);

/* shear.c. Sets the space of Now. Collective. */
void vf_place_field(vf_tracker *t);
vf_tiling vf_tiling_of(const vf_tracker *t);

/* slab.c */
vf_label_args vf_describe_slab(const vf_tracker *t, bool labelled);
void vf_choose_as_configured(const vf_tracker *t, vf_label_args *args);
int64_t vf_words_with_halo(const vf_tracker *t);
/* Puts the first layer of the next rank after this rank's last. Collective. */
void vf_exchange_layer(vf_tracker *t, const vf_label_args *args, uint64_t *bits);
/* Does that for the flags while it counts the slab's own strands. Collective. */
void vf_count_strands_and_fetch_halo(vf_tracker *t, const vf_label_args *args, vf_range words);
/* Sends items to the next rank if `way` is 1, or to the previous if it is -1, and takes some from
 * the other side. Collective. */
void vf_pass_along(vf_tracker *t, const vf_label_args *args, int way, const void *from,
                   int64_t sent, void *to, int64_t received, size_t size);

/* label.c, and rank_seams.c for clusters that several ranks share. Collective. */
void vf_find_clusters(vf_tracker *t, vf_label_args *args);
void vf_keep_droplets(vf_tracker *t, vf_label_args *args, vf_range clusters);
void vf_find_strand_owners(vf_tracker *t, vf_label_args *args);
void vf_merge_pieces(vf_tracker *t, vf_label_args *args, int64_t edges);
void vf_name_shared_pieces(vf_tracker *t, vf_label_args *args);
/* For the whole rows from word `begin` to `end`. Not collective. */
void vf_count_strands_between(vf_device *device, vf_label_args args, int64_t begin, int64_t end);
/* `high` may be NULL; see vf_sums. Not collective. */
vf_sums vf_reserve_sums(vf_tracker *t, vf_buffer *low, vf_buffer *high, int64_t count);

/* keys.c. `worker` is the device that holds the rows and their flags. */
void vf_take_keys(vf_tracker *t, vf_device *worker, const vf_flag_job *rows, int64_t first_row);
/* Adds the halo's keys, and lets kernels find each run's. Collective. */
void vf_index_keys(vf_tracker *t, vf_label_args *args);

/* parts.c: before and after droplets are numbered. Collective. */
void vf_join_parts(vf_tracker *t, const vf_label_args *connected);
void vf_name_by_parts(vf_tracker *t);

/* erode.c and grow.c. Both change the flags of Now. Collective. */
void vf_erode_to_cores(vf_tracker *t, const vf_sites *sites);
void vf_grow_cores(vf_tracker *t, const vf_sites *cores);

/* margins.c. A plan lasts until Now's ghosts are next used. Plans and fetches are collective. */
vf_margins vf_plan_margins(vf_tracker *t, const vf_sites *sites, int64_t depth);
void *vf_reserve_with_margins(vf_tracker *t, const vf_margins *margins, vf_buffer *buffer,
                              size_t row_bytes);
void vf_fetch_margins(vf_tracker *t, const vf_margins *margins, void *rows, size_t row_bytes);

#endif
