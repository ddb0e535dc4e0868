/* voroflip: a neighbour rule of your own. See docs/neighbours.md. */
#ifndef VOROFLIP_RULES_H
#define VOROFLIP_RULES_H

#include "voroflip.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Joins droplet `a` to the image of `b` that is `shift` periods away. Both are indices in the
 *  whole frame. */
typedef struct {
    int32_t a, b, shift[3];
    double area; /* for the `area` column; 0 without measure_cells */
} vf_rule_link;

/** One rank's droplets and their links, in host memory that is valid during the call. */
typedef struct {
    int64_t frame;
    int dim;
    vf_box box;
    int64_t total;         /* droplets on all ranks */
    int64_t first, count;  /* this rank has those from index `first` on */
    const double *centres; /* `dim` values for each */
    const int64_t *sizes;  /* NULL for points */

    /* Droplet first + i is `a` in the links from offsets[i] up to offsets[i + 1], in the order of
     * `b` and the shift. So each link is given twice, once from each end. */
    const int64_t *offsets;
    const double *far_centres; /* for each link: where that image of `b` is */
    const int64_t *far_sizes;  /* for each link; NULL for points */

    /* The rule's answer, too. Change the links in place, or point to an array of your own that
     * lasts until the step returns. Any rank may give any link, in any order, from either end. One
     * that is given several times counts once, with the largest area given from its lower end if
     * any. */
    vf_rule_link *links;
    int64_t link_count;
} vf_neighbourhood;

/** Is called on every rank, once a frame, and must not call the tracker. To fail the frame on all
 *  ranks, it returns vf_fail(...). */
typedef vf_status (*vf_rule)(void *state, vf_neighbourhood *neighbourhood);

/** From the next frame on, passes the links that config.neighbours gives through `rule`, or through
 *  none if that is NULL. Collective. */
vf_status vf_tracker_set_rule(vf_tracker *tracker, vf_rule rule, void *state);

#ifdef __cplusplus
}
#endif

#endif
