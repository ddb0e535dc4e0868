/* Kernels that compare the graphs of Past and Now, and group the changes into events. */
#ifndef VF_KERNELS_EVENTS_H
#define VF_KERNELS_EVENTS_H

#include "match.h"

typedef enum {
    VF_ENTRY_LOST = VF_LOST,
    VF_ENTRY_GAINED = VF_GAINED,
    VF_ENTRY_KEPT,
    VF_ENTRY_LONE /* the neighbour has no partner; one of Past has VF_PAST_BIT, and its fate as
                     shift */
} vf_entry_state;

/* A droplet that gained or lost a link gets a sorted row of its links in both frames. The others
 * play no part in any event, so all that follows the diff is as sparse as the changes are. */
typedef struct VF_ALIGNED(16) {
    uint64_t link;
    uint32_t own;
    uint32_t state;
} vf_entry;

/* An event's key is its first droplet, then 0 if it is the fate of that droplet of Past, 1 if of
 * Now, or else 2 + the place of its first change in the droplet's row. */
enum { VF_KEY_OF_PAST, VF_KEY_OF_NOW, VF_KEY_OF_CHANGE };

/* A change, a lone droplet or one of its kin, with all that its event needs to know. */
typedef struct {
    uint64_t key;
    double at[3];
    uint64_t link; /* for a droplet, its track */
    uint32_t own;
    uint8_t role;
    uint8_t kind; /* of its event, if there is no other record in that */
} vf_record;

enum { VF_ROLE_DROPLET, VF_ROLE_LOST, VF_ROLE_GAINED, VF_ROLE_KIN, VF_ROLE_BITS = 2 };

typedef struct {
    double at[3];
    int64_t track;
    int32_t droplet, lost, gained;
    uint32_t kind;
} vf_event;

typedef struct {
    vf_space space;
    vf_basis_change change; /* from Past to Now */
    vf_counts *counts;
    vf_droplets past, now;
    const uint32_t *past_offsets, *now_offsets;
    const uint64_t *past_links, *now_links;
    uint64_t *carried; /* Past's links, with the indices and shifts of Now */
    const uint32_t *bordering, *lone;
    const uint8_t *settled;

    /* For Now's droplets and then Past's: their hubs, and the kin before each. NULL without any. */
    const uint32_t *hubs[2];
    uint32_t *kin_before;
    uint32_t now_count, kin;

    uint32_t *entry_offsets;
    vf_entry *entries;
    vf_range own_entries; /* those after them are ghosts' */
    uint32_t *parents;    /* for each entry */
    uint64_t *first_keys; /* at a root: ~ the lowest key of its set */
    uint32_t *record_of;  /* for each entry */

    /* Pairs of keys that belong together, and what they come to over all ranks. */
    uint64_t *key_pairs;
    uint32_t *pair_count;
    const uint64_t *old_keys, *new_keys;
    int64_t renamed;

    vf_record *records;
    vf_range record_count;
    vf_sort_job sort;
    int place_bits;
    uint32_t *event_of; /* for each sorted record: the events begun before it */
    vf_event *events;
} vf_event_args;

/* diff.c: for each droplet of Past; twice for each of Now, round a scan. */
VF_DECLARE_KERNEL(carry_links, vf_event_args)
VF_DECLARE_KERNEL(count_entries, vf_event_args)
VF_DECLARE_KERNEL(list_entries, vf_event_args)

/* crossings.c: five for each entry. */
VF_DECLARE_KERNEL(start_changes, vf_event_args)
VF_DECLARE_KERNEL(cross_changes, vf_event_args)
VF_DECLARE_KERNEL(key_changes, vf_event_args)
VF_DECLARE_KERNEL(list_shared_keys, vf_event_args)
VF_DECLARE_KERNEL(record_changes, vf_event_args)

/* events.c: once; for each lone droplet; twice for each droplet of both frames; for each place of
 * the sort; twice for each record. */
VF_DECLARE_KERNEL(count_records, vf_event_args)
VF_DECLARE_KERNEL(record_lone, vf_event_args)
VF_DECLARE_KERNEL(mark_kin, vf_event_args)
VF_DECLARE_KERNEL(record_kin, vf_event_args)
VF_DECLARE_KERNEL(key_records, vf_event_args)
VF_DECLARE_KERNEL(mark_events, vf_event_args)
VF_DECLARE_KERNEL(make_events, vf_event_args)

#endif
