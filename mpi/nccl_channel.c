/* Carries GPU memory between ranks with NCCL. */
#include "nccl_channel.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nccl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Ranks meet before each swap, so this bounds a transfer and not a wait for a slow rank. */
enum { DEADLINE_SECONDS = 120 };

typedef struct {
    __typeof__(ncclGetUniqueId) *get_unique_id;
    __typeof__(ncclCommInitRankConfig) *init_rank;
    __typeof__(ncclCommGetAsyncError) *get_state;
    __typeof__(ncclCommAbort) *abort;
    __typeof__(ncclGetErrorString) *describe;
    __typeof__(ncclGroupStart) *group_start;
    __typeof__(ncclGroupEnd) *group_end;
    __typeof__(ncclSend) *send;
    __typeof__(ncclRecv) *receive;
} nccl_calls;

struct vf_nccl_channel {
    const vf_exchange *host;
    nccl_calls nccl;
    ncclComm_t communicator; /* NULL after a failure */
    cudaStream_t stream;     /* of its own, so that the caller's kernels run beside a transfer */
    int gpu;
};

/* NCCL refuses two ranks with the same host and PCI address, even on different MIG instances. */
typedef struct {
    char host[256], address[32];
} gpu_place;

/* NCCL is 200 MB, so only runs that use it load it. It is never unloaded: it registers code with
 * the CUDA driver. */
static bool load(nccl_calls *nccl)
{
    void *library = dlopen("libnccl.so.2", RTLD_NOW);
#ifdef VF_NCCL_FOLDER
    if (!library)
        library = dlopen(VF_NCCL_FOLDER "/libnccl.so.2", RTLD_NOW);
#endif
    return library && (nccl->get_unique_id = dlsym(library, "ncclGetUniqueId")) &&
           (nccl->init_rank = dlsym(library, "ncclCommInitRankConfig")) &&
           (nccl->get_state = dlsym(library, "ncclCommGetAsyncError")) &&
           (nccl->abort = dlsym(library, "ncclCommAbort")) &&
           (nccl->describe = dlsym(library, "ncclGetErrorString")) &&
           (nccl->group_start = dlsym(library, "ncclGroupStart")) &&
           (nccl->group_end = dlsym(library, "ncclGroupEnd")) &&
           (nccl->send = dlsym(library, "ncclSend")) &&
           (nccl->receive = dlsym(library, "ncclRecv"));
}

/* Leaves `holds` true only if it is on every rank. */
static vf_status on_all_ranks(const vf_exchange *host, bool *holds)
{
    bool all[host->size];
    const vf_status status = host->gather(host->state, holds, sizeof *holds, all);
    for (int rank = 0; rank < host->size; rank++)
        *holds = *holds && status == VF_OK && all[rank];
    return status;
}

static vf_status check_cuda(cudaError_t error)
{
    if (error == cudaSuccess)
        return VF_OK;
    return vf_fail(VF_ERROR_DEVICE, "CUDA failed in an exchange between ranks: %s",
                   cudaGetErrorString(error));
}

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

/* Waits for the call that returned `result`, and then for `stream` if one is given. It polls,
 * because a network error would leave a blocking wait stuck for ever. */
static vf_status await(const vf_nccl_channel *channel, ncclResult_t result,
                       const cudaStream_t *stream)
{
    const time_t deadline = seconds_now() + DEADLINE_SECONDS;
    while (result == ncclSuccess || result == ncclInProgress) {
        const ncclResult_t asked = channel->nccl.get_state(channel->communicator, &result);
        if (asked != ncclSuccess)
            result = asked;
        if (result == ncclSuccess) {
            const cudaError_t progress = stream ? cudaStreamQuery(*stream) : cudaSuccess;
            if (progress != cudaErrorNotReady)
                return check_cuda(progress);
            (void)cudaGetLastError(); /* so that no later check takes "not ready" for a failure */
        }
        if (seconds_now() > deadline)
            return vf_fail(VF_ERROR_EXCHANGE,
                           "NCCL gave no answer in %d s; NCCL_DEBUG=WARN may show why",
                           DEADLINE_SECONDS);
        sched_yield();
    }
    return vf_fail(VF_ERROR_EXCHANGE, "NCCL failed: %s", channel->nccl.describe(result));
}

/* Aborting waits for no other rank. It loses nothing, as ranks meet after their last swap. */
static void disconnect(vf_nccl_channel *channel)
{
    int callers_gpu = channel->gpu;
    if (!channel->communicator)
        return;
    cudaGetDevice(&callers_gpu);
    cudaSetDevice(channel->gpu);
    channel->nccl.abort(channel->communicator);
    channel->communicator = NULL;
    if (channel->stream)
        cudaStreamDestroy(channel->stream);
    cudaSetDevice(callers_gpu);
}

static bool locate(int gpu, gpu_place *place)
{
    const char *given_host = getenv("NCCL_HOSTID");
    if (given_host)
        (void)snprintf(place->host, sizeof place->host, "%s", given_host);
    else if (gethostname(place->host, sizeof place->host - 1) != 0)
        return false;
    return cudaDeviceGetPCIBusId(place->address, sizeof place->address, gpu) == cudaSuccess;
}

/* Sets `exclusive`, alike on all ranks, if each has a GPU that no other uses. */
static vf_status find_exclusive(const vf_exchange *host, int gpu, bool *exclusive)
{
    gpu_place mine = {0};
    gpu_place *all = calloc((size_t)host->size, sizeof *all);
    *exclusive = all && gpu >= 0 && locate(gpu, &mine);
    vf_status status = on_all_ranks(host, exclusive);
    if (all && *exclusive) {
        status = host->gather(host->state, &mine, sizeof mine, all);
        for (int rank = 0; rank < host->size; rank++)
            if (rank != host->rank && memcmp(&all[rank], &mine, sizeof mine) == 0)
                *exclusive = false;
        if (status == VF_OK)
            status = on_all_ranks(host, exclusive);
    }
    free(all);
    return status;
}

static bool join(vf_nccl_channel *channel, ncclUniqueId id)
{
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    int callers_gpu = channel->gpu;
    cudaGetDevice(&callers_gpu);
    cudaSetDevice(channel->gpu);
    const ncclResult_t result = channel->nccl.init_rank(&channel->communicator, channel->host->size,
                                                        id, channel->host->rank, &config);
    const bool joined =
        channel->communicator && await(channel, result, NULL) == VF_OK &&
        cudaStreamCreateWithFlags(&channel->stream, cudaStreamNonBlocking) == cudaSuccess;
    cudaSetDevice(callers_gpu);
    return joined;
}

/* A missing or unusable NCCL is no error: MPI then carries the data, and the context says so. */
static vf_status open_channel(const vf_exchange *host, int gpu, vf_nccl_channel **opened)
{
    vf_nccl_channel *channel = calloc(1, sizeof *channel);
    ncclUniqueId *ids = calloc((size_t)host->size, sizeof *ids);
    ncclUniqueId id = {0};
    const bool loaded = channel && ids && load(&channel->nccl);
    bool ready = loaded && (host->rank > 0 || channel->nccl.get_unique_id(&id) == ncclSuccess);
    vf_status status = on_all_ranks(host, &ready);
    if (loaded && ready) {
        channel->host = host;
        channel->gpu = gpu;
        status = host->gather(host->state, &id, sizeof id, ids);
        ready = status == VF_OK && join(channel, ids[0]);
        if (status == VF_OK)
            status = on_all_ranks(host, &ready);
    }
    free(ids);
    if (ready)
        *opened = channel;
    else
        vf_nccl_close(channel);
    return status;
}

vf_status vf_nccl_use_gpu(const vf_exchange *host, int gpu, vf_nccl_channel **channel, bool *direct)
{
    *direct = false;
    if (host->size == 1)
        return VF_OK;
    if (!*channel) {
        bool exclusive = false;
        vf_status status = find_exclusive(host, gpu, &exclusive);
        if (status == VF_OK && exclusive)
            status = open_channel(host, gpu, channel);
        if (status != VF_OK)
            return status;
    }
    *direct = *channel && (*channel)->communicator && (*channel)->gpu == gpu;
    return on_all_ranks(host, direct);
}

/* One group holds the whole exchange, since each send or receive alone would block the GPU. */
static ncclResult_t post(const vf_nccl_channel *channel, const vf_swap *job)
{
    const nccl_calls *nccl = &channel->nccl;
    ncclResult_t result = nccl->group_start();
    if (result != ncclSuccess)
        return result;
    for (int peer = 0; peer < channel->host->size; peer++) {
        const int64_t from = job->send_offsets[peer], into = job->receive_offsets[peer];
        const size_t outgoing = (size_t)(job->send_offsets[peer + 1] - from);
        const size_t incoming = (size_t)(job->receive_offsets[peer + 1] - into);
        if (peer == channel->host->rank)
            continue;
        if (outgoing > 0 && (result == ncclSuccess || result == ncclInProgress))
            result = nccl->send((const char *)job->send + from, outgoing, ncclUint8, peer,
                                channel->communicator, channel->stream);
        if (incoming > 0 && (result == ncclSuccess || result == ncclInProgress))
            result = nccl->receive((char *)job->receive + into, incoming, ncclUint8, peer,
                                   channel->communicator, channel->stream);
    }
    const ncclResult_t ended = nccl->group_end();
    return result == ncclSuccess || result == ncclInProgress ? ended : result;
}

/* Copies this rank's own part and drains the stream, which brings out any earlier CUDA error. */
static vf_status prepare(const vf_nccl_channel *channel, const vf_swap *job)
{
    const int rank = channel->host->rank;
    const int64_t own_bytes = job->send_offsets[rank + 1] - job->send_offsets[rank];
    cudaError_t error = cudaSuccess;
    if (own_bytes > 0)
        error = cudaMemcpyAsync((char *)job->receive + job->receive_offsets[rank],
                                (const char *)job->send + job->send_offsets[rank],
                                (size_t)own_bytes, cudaMemcpyDeviceToDevice, job->stream);
    return check_cuda(error != cudaSuccess ? error : cudaStreamSynchronize(job->stream));
}

vf_status vf_nccl_swap(vf_nccl_channel *channel, const vf_swap *job)
{
    if (!channel->communicator)
        return vf_fail(VF_ERROR_EXCHANGE, "NCCL failed earlier; make a new context");
    vf_status status = prepare(channel, job);
    if (status == VF_OK)
        status = await(channel, post(channel, job), NULL);
    if (status == VF_OK && job->meanwhile)
        job->meanwhile(job->argument);
    if (status == VF_OK)
        status = await(channel, ncclSuccess, &channel->stream);
    if (status != VF_OK)
        disconnect(channel); /* at once, so that peers see the error before their deadline */
    return status;
}

void vf_nccl_close(vf_nccl_channel *channel)
{
    if (channel)
        disconnect(channel);
    free(channel);
}
