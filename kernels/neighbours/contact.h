/* Kernels of the contact rule: each run of sites looks across the film beside it. */
#ifndef VF_CONTACT_H
#define VF_CONTACT_H

#include "../route.h"
#include "../sites.h"
#include "link_set.h"

/* The sites that block a view, which are those of the droplet phase and solid ones, as runs. The
 * rows of a rank's slab come first, and then those of its halo. */
typedef struct {
    vf_directory rows;
    uint64_t *bits, *starts; /* for each word */
    uint32_t *first_run;     /* for each word */
    uint64_t *owners;        /* for each run; see sites.h */
} vf_blockers;

typedef struct {
    vf_sites sites;
    const uint64_t *fluid; /* NULL if there is no mask */
    vf_blockers blockers;
    uint32_t *row_starts; /* the first run of each row */

    double gap, spacing[3];
    int reach[3];       /* the most steps along each axis to a site within the gap */
    int line_reach[3];  /* the same for the lines that measure a face */
    int *reach_along_x; /* for each number of steps along z and y; negative if those are too many */
    bool measures;

    vf_link_set set;
    uint32_t *too_far; /* set if a link spans more periods than a shift can hold */
} vf_contact_args;

/* blockers.c: for each word, for each with the halo, for each strand after a scan, and for each row
 * and one more. */
VF_DECLARE_KERNEL(mark_blockers, vf_contact_args)
VF_DECLARE_KERNEL(count_blocker_runs, vf_contact_args)
VF_DECLARE_KERNEL(name_blocker_runs, vf_contact_args)
VF_DECLARE_KERNEL(find_rows_of_runs, vf_contact_args)

/* contact.c: for each entry of reach_along_x; for each word. */
VF_DECLARE_KERNEL(measure_reach, vf_contact_args)
VF_DECLARE_KERNEL(look_across_films, vf_contact_args)

#endif
