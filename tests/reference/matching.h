/* Pairs the droplets of two frames. */
#ifndef TEST_MATCHING_H
#define TEST_MATCHING_H

#include "reference.h"

enum { PAST, NOW };

typedef struct {
    int64_t partner; /* in the other frame, or -1 */
    bool doubtful;   /* a tie left it without one */
    bool is_hub;     /* the child of a merge, or the parent of a split */
    int64_t hub;     /* of the other frame, whose kin it is, or -1 */
} match;

/* Fills matches[PAST] and matches[NOW], which the caller frees. */
void match_frames(const space *spaces[2], const results *frames[2], bool has_ids, double max_move,
                  match *matches[2]);

/* Finds hubs and their kin among the matches of two fields, and takes their partners away. */
void find_lineage(const results *frames[2], match *matches[2]);

#endif
