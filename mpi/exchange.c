/* The exchange interface on MPI. */
#include "voroflip_mpi.h"

#include "nccl_channel.h"

#include <stdlib.h>
#include <string.h>

/* MPI counts are ints, so longer messages go in pieces. Tests build with a small value. */
#ifndef VF_MPI_PIECE_BYTES
#define VF_MPI_PIECE_BYTES (1 << 30)
#endif

typedef struct {
    vf_exchange exchange;
    MPI_Comm communicator;
    vf_nccl_channel *nccl;
    MPI_Request requests[]; /* a send and a receive for each rank */
} mpi_state;

static vf_status check(int error)
{
    if (error == MPI_SUCCESS)
        return VF_OK;
    char text[MPI_MAX_ERROR_STRING] = "unknown error";
    int length = 0;
    MPI_Error_string(error, text, &length);
    return vf_fail(VF_ERROR_EXCHANGE, "MPI failed: %s", text);
}

/* The length of the piece that starts at `first`, in a message that ends at `end`. */
static int piece_bytes(int64_t first, int64_t end)
{
    if (first >= end)
        return 0;
    return end - first < VF_MPI_PIECE_BYTES ? (int)(end - first) : VF_MPI_PIECE_BYTES;
}

static vf_status gather(void *opaque, const void *mine, size_t bytes, void *all)
{
    const mpi_state *state = opaque;
    if (bytes == 0)
        return VF_OK;
    if (bytes <= (size_t)(VF_MPI_PIECE_BYTES / state->exchange.size))
        return check(MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                                   state->communicator));

    memmove((char *)all + bytes * (size_t)state->exchange.rank, mine, bytes);
    int error = MPI_SUCCESS;
    for (int root = 0; root < state->exchange.size; root++) {
        const int64_t end = (int64_t)bytes * (root + 1);
        for (int64_t at = end - (int64_t)bytes; at < end && !error; at += VF_MPI_PIECE_BYTES)
            error = MPI_Bcast((char *)all + at, piece_bytes(at, end), MPI_BYTE, root,
                              state->communicator);
    }
    return check(error);
}

static vf_status transpose(void *opaque, const int64_t *send, int64_t *receive)
{
    const mpi_state *state = opaque;
    return check(MPI_Alltoall(send, 1, MPI_INT64_T, receive, 1, MPI_INT64_T, state->communicator));
}

/* Starts the piece that lies `done` bytes into each message, and counts the requests made. */
static int post_pieces(mpi_state *state, const vf_swap *job, int64_t done, int *posted)
{
    const int rank = state->exchange.rank, size = state->exchange.size;
    int error = MPI_SUCCESS;
    *posted = 0;
    for (int step = 1; step < size && !error; step++) {
        const int source = (rank + size - step) % size, target = (rank + step) % size;
        const int64_t into = job->receive_offsets[source] + done;
        const int64_t from = job->send_offsets[target] + done;
        const int incoming = piece_bytes(into, job->receive_offsets[source + 1]);
        const int outgoing = piece_bytes(from, job->send_offsets[target + 1]);
        if (incoming > 0)
            error = MPI_Irecv((char *)job->receive + into, incoming, MPI_BYTE, source, 0,
                              state->communicator, &state->requests[(*posted)++]);
        if (outgoing > 0 && !error)
            error = MPI_Isend((const char *)job->send + from, outgoing, MPI_BYTE, target, 0,
                              state->communicator, &state->requests[(*posted)++]);
    }
    return error;
}

static vf_status swap_host(mpi_state *state, const vf_swap *job)
{
    const int rank = state->exchange.rank;
    const int64_t own_bytes = job->send_offsets[rank + 1] - job->send_offsets[rank];
    if (own_bytes > 0)
        memcpy((char *)job->receive + job->receive_offsets[rank],
               (const char *)job->send + job->send_offsets[rank], (size_t)own_bytes);

    for (int64_t done = 0;; done += VF_MPI_PIECE_BYTES) {
        int posted = 0;
        int error = post_pieces(state, job, done, &posted);
        if (!error && done == 0 && job->meanwhile)
            job->meanwhile(job->argument);
        if (!error && posted > 0)
            error = MPI_Waitall(posted, state->requests, MPI_STATUSES_IGNORE);
        if (error || posted == 0)
            return check(error);
    }
}

static vf_status swap(void *opaque, const vf_swap *job)
{
    mpi_state *state = opaque;
    if (job->memory == VF_MEMORY_HOST)
        return swap_host(state, job);
#ifdef VF_WITH_NCCL
    if (state->nccl)
        return vf_nccl_swap(state->nccl, job);
#endif
    return vf_fail(VF_ERROR_INPUT, "this exchange carries host memory only");
}

static vf_status use_gpu(void *opaque, int gpu, bool *direct)
{
#ifdef VF_WITH_NCCL
    mpi_state *state = opaque;
    return vf_nccl_use_gpu(&state->exchange, gpu, &state->nccl, direct);
#else
    return vf_exchange_alone()->use_gpu(opaque, gpu, direct);
#endif
}

static int find_places(MPI_Comm communicator, vf_exchange *exchange)
{
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_rank(communicator, &exchange->rank);
    MPI_Comm_size(communicator, &exchange->size);
    const int error = MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, exchange->rank,
                                          MPI_INFO_NULL, &node);
    if (error)
        return error;
    MPI_Comm_rank(node, &exchange->node_rank);
    MPI_Comm_size(node, &exchange->node_size);
    return MPI_Comm_free(&node);
}

static bool mpi_is_running(void)
{
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

/* On success the new state owns `communicator`. */
static vf_status create_on(MPI_Comm communicator, vf_exchange **exchange)
{
    mpi_state draft = {
        .exchange = {.gather = gather, .transpose = transpose, .swap = swap, .use_gpu = use_gpu},
        .communicator = communicator};
    draft.exchange.state = &draft;
    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN);
    vf_status status = check(find_places(communicator, &draft.exchange));
    if (status != VF_OK)
        return status;

    mpi_state *state = NULL;
    if (!exchange)
        status = vf_fail(VF_ERROR_INPUT, "vf_mpi_exchange_create needs a place for its result");
    else if (!(state = malloc(sizeof draft + sizeof(MPI_Request[2]) * draft.exchange.size)))
        status = vf_fail(VF_ERROR_MEMORY, "too little host memory for the MPI exchange");
    status = vf_agree(&draft.exchange, status);
    if (status != VF_OK || !state) {
        free(state);
        return status;
    }
    *state = draft;
    state->exchange.state = state;
    *exchange = &state->exchange;
    return VF_OK;
}

vf_status vf_mpi_exchange_create(MPI_Comm communicator, vf_exchange **exchange)
{
    if (exchange)
        *exchange = NULL;
    if (!mpi_is_running())
        return vf_fail(VF_ERROR_INPUT, "MPI is not running; call MPI_Init_thread first");
    if (communicator == MPI_COMM_NULL)
        return vf_fail(VF_ERROR_INPUT, "the communicator is MPI_COMM_NULL");

    MPI_Comm duplicate = MPI_COMM_NULL;
    vf_status status = check(MPI_Comm_dup(communicator, &duplicate));
    if (status != VF_OK)
        return status;
    status = create_on(duplicate, exchange);
    if (status != VF_OK)
        MPI_Comm_free(&duplicate);
    return status;
}

void vf_mpi_exchange_destroy(vf_exchange *exchange)
{
    if (!exchange)
        return;
    mpi_state *state = exchange->state;
#ifdef VF_WITH_NCCL
    vf_nccl_close(state->nccl);
#endif
    if (mpi_is_running())
        MPI_Comm_free(&state->communicator);
    free(state);
}
