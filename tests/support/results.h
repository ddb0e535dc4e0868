/* One frame's counts and tables as rows, from a tracker or from the reference. */
#ifndef TEST_RESULTS_H
#define TEST_RESULTS_H

#include "harness.h"

/* Every member takes 8 bytes, so rows have no padding. An absent column reads as 0. */
typedef struct {
    int64_t index, track, id, size, cut, neighbours, touches, twin;
    double centre[3], shape[6], volume; /* shape: xx, xy, yy, xz, yz, zz */
    double radius;
} droplet_row;

typedef struct {
    int64_t a, b, shift[3];
} link_key;

typedef struct {
    link_key key;
    double area;
} link_row;

typedef struct {
    int64_t event, change;
    link_key key;
} change_row;

typedef struct {
    int64_t event, kind, droplet, track, lost, gained;
    double place[3];
} event_row;

typedef struct {
    int64_t event, parent, child;
} lineage_row;

typedef struct {
    vf_frame frame;
    int64_t rows[VF_TABLES];
    droplet_row *droplets;
    link_row *links;
    change_row *changes;
    event_row *events;
    lineage_row *lineage;
    int64_t *labels, sites; /* from the reference, for a field: 1 + each site's droplet, or 0 */
} results;

/* Fills the tables of `out`, whose frame is already set. Release with results_free. */
vf_status results_read(vf_tracker *tracker, results *out);
void results_free(results *frame);

/* Bit for bit: the rows of `part` are those of `whole` from row `first` on. */
void require_same_rows(vf_table_kind kind, const results *part, const results *whole,
                       int64_t first);
void require_same_table(vf_table_kind kind, const results *got, const results *expected);
void require_same_counts(const vf_frame *got, const vf_frame *expected);
void require_same_results(const results *got, const results *expected);

/* For qsort, on anything that begins with a link_key. */
int compare_links(const void *left, const void *right);
/* The same link with a <= b and, in a self-link, a positive first shift. */
link_key canonical_link(link_key link);
const link_row *find_link(const results *frame, link_key link);

#endif
