/* Compresses a frame of labels on all ranks, and brings the pieces to the first. */
#include "io/label_pieces.h"

#include "io/ranks.h"
#include "io/source.h"
#include "io/try.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { PIECES_PER_THREAD = 4, ALIGNMENT = sizeof(int64_t) };

/* The pieces that a rank makes between two exchanges. Each has a chunk in `labels` and a slot in
 * `packed`, where it starts with its vf_label_piece. */
typedef struct {
    const vf_exchange *exchange;
    const vf_label_grid *grid;
    int64_t next_row;
    int count, capacity;
    int64_t chunk_bytes, slot_bytes;
    char *labels, *packed, *received;
    int64_t *counts; /* four lists, of a number for each rank and one more */
} label_round;

static int64_t aligned(int64_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static int64_t extent(const vf_label_piece *piece)
{
    return (int64_t)sizeof *piece + aligned(piece->bytes);
}

static vf_label_piece *slot(const label_round *round, int index)
{
    return (vf_label_piece *)(round->packed + index * round->slot_bytes);
}

static int64_t rows_left(const label_round *round)
{
    return round->grid->first_row + round->grid->rows - round->next_row;
}

static vf_status fetch_pieces(label_round *round, vf_tracker *tracker)
{
    const vf_label_grid *grid = round->grid;
    for (round->count = 0; round->count < round->capacity && rows_left(round) > 0; round->count++) {
        const int64_t y = round->next_row % grid->size[1], skipped = y % grid->chunk_rows;
        const int64_t to_end = vf_least(grid->chunk_rows - skipped, grid->size[1] - y);
        const int64_t rows = vf_least(to_end, rows_left(round));
        const int64_t bytes = rows * grid->size[0] * (int64_t)sizeof(int32_t);
        *slot(round, round->count) =
            (vf_label_piece){round->next_row, rows, bytes, skipped == 0 && rows == to_end};
        char *labels = round->labels + round->count * round->chunk_bytes;
        TRY(vf_tracker_labels(tracker, round->next_row, rows, (int32_t *)labels, VF_MEMORY_HOST));
        memset(labels + bytes, 0, (size_t)(round->chunk_bytes - bytes));
        round->next_row += rows;
    }
    return VF_OK;
}

static bool pack_piece(const label_round *round, int index)
{
    vf_label_piece *piece = slot(round, index);
    const char *labels = round->labels + index * round->chunk_bytes;
    if (!piece->deflated) {
        memcpy(piece + 1, labels, (size_t)piece->bytes);
        return true;
    }
    struct libdeflate_compressor *fastest = libdeflate_alloc_compressor(1);
    if (!fastest)
        return false;
    piece->bytes =
        (int64_t)libdeflate_zlib_compress(fastest, labels, (size_t)round->chunk_bytes, piece + 1,
                                          (size_t)round->slot_bytes - sizeof *piece);
    libdeflate_free_compressor(fastest);
    return piece->bytes > 0;
}

/* Leaves the pieces back to back, and counts their bytes. */
static vf_status make_pieces(label_round *round, vf_tracker *tracker, int64_t *bytes)
{
    TRY(fetch_pieces(round, tracker));
    int failures = 0;
#pragma omp parallel for num_threads(round->grid->threads) reduction(+ : failures)
    for (int index = 0; index < round->count; index++)
        failures += !pack_piece(round, index);
    if (failures)
        return vf_out_of_memory();
    for (int index = 0; index < round->count; index++) {
        const int64_t length = extent(slot(round, index));
        memmove(round->packed + *bytes, slot(round, index), (size_t)length);
        *bytes += length;
    }
    return VF_OK;
}

/* Sends `bytes` of `packed` to rank 0, and replaces them by the number in `received`. */
static vf_status send_to_first(label_round *round, int64_t *bytes)
{
    const vf_exchange *exchange = round->exchange;
    const int ranks = exchange->size;
    int64_t *to = round->counts, *from = to + ranks + 1;
    int64_t *send_offsets = from + ranks + 1, *receive_offsets = send_offsets + ranks + 1;
    to[0] = *bytes;
    TRY(exchange->transpose(exchange->state, to, from));
    for (int rank = 0; rank < ranks; rank++) {
        send_offsets[rank + 1] = *bytes;
        receive_offsets[rank + 1] = receive_offsets[rank] + from[rank];
    }
    *bytes = receive_offsets[ranks];
    free(round->received);
    round->received = malloc((size_t)*bytes + 1);
    TRY(vf_agree(exchange, round->received ? VF_OK : vf_out_of_memory()));
    return exchange->swap(exchange->state, &(vf_swap){round->packed, send_offsets, round->received,
                                                      receive_offsets, .memory = VF_MEMORY_HOST});
}

static vf_status take_pieces(const char *pieces, int64_t bytes, vf_piece_taker *take, void *state)
{
    for (int64_t at = 0; at < bytes;) {
        const vf_label_piece *piece = (const vf_label_piece *)(pieces + at);
        TRY(take(state, piece, piece + 1));
        at += extent(piece);
    }
    return VF_OK;
}

static vf_status run_rounds(label_round *round, vf_tracker *tracker, vf_piece_taker *take,
                            void *state)
{
    const vf_exchange *exchange = round->exchange;
    for (int64_t left = 1; left > 0;) {
        int64_t bytes = 0;
        TRY(vf_agree(exchange, make_pieces(round, tracker, &bytes)));
        TRY(send_to_first(round, &bytes));
        TRY(vf_agree(exchange, take_pieces(round->received, bytes, take, state)));
        left = rows_left(round);
        TRY(vf_sum_over_ranks(exchange, &left, 1, NULL));
    }
    return VF_OK;
}

vf_status vf_gather_labels(const vf_exchange *exchange, const vf_label_grid *grid,
                           vf_tracker *tracker, vf_piece_taker *take, void *state)
{
    label_round round = {exchange, grid, grid->first_row,
                         .capacity = PIECES_PER_THREAD * grid->threads};
    round.chunk_bytes = grid->chunk_rows * grid->size[0] * (int64_t)sizeof(int32_t);
    round.slot_bytes =
        aligned((int64_t)(sizeof(vf_label_piece) +
                          libdeflate_zlib_compress_bound(NULL, (size_t)round.chunk_bytes)));
    round.labels = malloc((size_t)(round.capacity * round.chunk_bytes));
    round.packed = calloc((size_t)round.capacity, (size_t)round.slot_bytes);
    round.counts = calloc(4 * ((size_t)exchange->size + 1), sizeof *round.counts);
    const bool allocated = round.labels && round.packed && round.counts;
    vf_status status = vf_agree(exchange, allocated ? VF_OK : vf_out_of_memory());
    if (allocated && status == VF_OK)
        status = run_rounds(&round, tracker, take, state);
    free(round.labels);
    free(round.packed);
    free(round.received);
    free(round.counts);
    return status;
}
