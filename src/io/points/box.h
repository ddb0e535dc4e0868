/* The space of a frame of points, from what the file and the user say. */
#ifndef VF_IO_POINTS_BOX_H
#define VF_IO_POINTS_BOX_H

#include "io/points/file.h"

/** What the user says. It overrides the file. */
typedef struct {
    int ranges; /* axes that `low` and `high` are given for; infinite ends leave an axis open */
    double low[3], high[3];
    bool has_periodic;
    bool periodic[3];
    bool walls[3];
} vf_box_options;

vf_status vf_choose_box(const vf_box_options *options, const vf_point_header *header, int dim,
                        vf_box *box);

#endif
