/* Numbers the tracks and events of stretches that were tracked side by side.
 *
 * A stretch counts its events from 0, and takes the indices of the frame before it for tracks. So
 * a track below that frame's droplets is an old one, and the others are new, and in order. */
#ifndef VF_CLI_TRACK_NUMBERS_H
#define VF_CLI_TRACK_NUMBERS_H

#include "cli/track_job.h"

/** Where the run stands after a frame. */
typedef struct {
    int64_t droplets; /* in that frame */
    int64_t tracks, events;
} track_totals;

/** A track for each droplet of a frame. */
typedef struct {
    int64_t *tracks;
    int64_t capacity;
} track_list;

typedef struct {
    track_job *job;
    int stretches;                     /* that are listed, one for each of the first groups */
    track_totals *totals;              /* before each of them, and after the last */
    int64_t *offsets;                  /* of a swap */
    track_list before, last, received; /* `before` is known to the first group between rounds */
    bool has_last;
} track_numbers;

/** The tracker must be at the end of the run. Close the numbers even after a failure. Collective.
 */
vf_status track_numbers_open(track_job *job, track_numbers *numbers);
void track_numbers_close(track_numbers *numbers);

/** Runs the frame before `first`, and makes the tracker count from there. Collective in a group. */
vf_status track_numbers_begin(track_job *job, int64_t first, int64_t *droplets_before);

/** Notes the tracks of the frame that ends this group's stretch. Collective in a group. */
vf_status track_numbers_note_last(track_numbers *numbers);

/** Starts a list of stretches at the end of the run. */
void track_numbers_list_run(track_numbers *numbers);

/** Adds the next group's stretch, which ends with `last`. False if it does not fit on. */
bool track_numbers_list(track_numbers *numbers, int64_t droplets_before, int64_t events,
                        const vf_frame *last);

/** What a listed stretch must add to its new tracks. */
int64_t track_numbers_shift(const track_numbers *numbers, int stretch);

/** Gives the writer's loose rows of the listed stretches their final numbers. Collective. */
vf_status track_numbers_settle(track_numbers *numbers);

#endif
