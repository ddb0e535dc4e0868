/* Sizes that only the device knows.
 *
 * A stage is written once and runs in two ways. Run directly, it waits for each count and sizes
 * its buffers to fit. Recorded as a CUDA graph, it sizes them by the room that earlier frames
 * needed, leaves the counts on the device, and stops if one outgrows its room. */
#ifndef VF_TALLY_H
#define VF_TALLY_H

#include "buffer.h"
#include "counts.h"

typedef struct {
    vf_device *device;
    vf_counts *counts; /* of the frame in hand, on the device */
    uint32_t room[VF_TALLIES];
} vf_tallies;

/* The range of a count that the work so far has produced. */
vf_range vf_settle(vf_tallies *tallies, vf_tally which);
/* The same, for a count that is the total of this scan. */
vf_range vf_scan_into(vf_tallies *tallies, uint32_t *values, vf_range range, vf_tally which);

/* For a list that kernels append to. If it did not fit, makes room, clears the count, and returns
 * true: the kernels must run again. */
bool vf_outgrew(vf_tallies *tallies, vf_tally which);
void vf_clear_tally(vf_tallies *tallies, vf_tally which);

/* Whether the counts of a replayed frame fit their rooms, and whether any leaves much unused. */
bool vf_rooms_suffice(const vf_tallies *tallies, const vf_counts *counts);
bool vf_rooms_are_wasteful(const vf_tallies *tallies, const vf_counts *counts);

uint32_t vf_read_count(vf_device *device, const uint32_t *count);
/* The last of `count` + 1 offsets. */
uint32_t vf_read_end(vf_device *device, const uint32_t *offsets, int64_t count);
/* Scans and waits for the total, so it cannot be recorded. */
uint32_t vf_scan_total(vf_device *device, uint32_t *values, vf_range range);

#endif
