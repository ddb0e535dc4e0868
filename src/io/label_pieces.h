/* Compresses a frame of labels on all ranks, and brings the pieces to the first. */
#ifndef VF_IO_LABEL_PIECES_H
#define VF_IO_LABEL_PIECES_H

#include "voroflip.h"

/** A frame, cut into chunks of whole rows. The last chunk of a plane may reach past it. */
typedef struct {
    int dim;
    int64_t size[3];
    int64_t chunk_rows;
    int64_t first_row, rows; /* of this rank's slab */
    int threads;
} vf_label_grid;

/** Rows of one chunk, which `bytes` of data follow. */
typedef struct {
    int64_t first_row, rows;
    int64_t bytes;
    int64_t deflated; /* 1 for a whole chunk, and 0 for the plain part of one that ranks share */
} vf_label_piece;

typedef vf_status vf_piece_taker(void *state, const vf_label_piece *piece, const void *data);

/** Hands rank 0 every piece of the tracker's latest frame, a few at a time. Collective. */
vf_status vf_gather_labels(const vf_exchange *exchange, const vf_label_grid *grid,
                           vf_tracker *tracker, vf_piece_taker *take, void *state);

#endif
