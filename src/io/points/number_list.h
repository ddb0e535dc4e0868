/* A list of numbers in a text table, such as the time of each frame. */
#ifndef VF_IO_POINTS_NUMBER_LIST_H
#define VF_IO_POINTS_NUMBER_LIST_H

#include "voroflip.h"

typedef struct {
    double *values; /* all finite; release with free, also after a failure */
    int64_t count;
} vf_number_list;

/** Reads a table's only column or only row, or else the column that its header gives the earliest
 *  of `names`, which are in lower case and end with NULL. */
vf_status vf_read_number_list(const char *path, const char *const *names, vf_number_list *list);

#endif
