/* The exchange of a single process. */
#include "voroflip.h"

#include <string.h>

static vf_status gather(void *state, const void *mine, size_t bytes, void *all)
{
    (void)state;
    if (bytes > 0)
        memcpy(all, mine, bytes);
    return VF_OK;
}

static vf_status transpose(void *state, const int64_t *send, int64_t *receive)
{
    return gather(state, send, sizeof *send, receive);
}

static vf_status swap(void *state, const vf_swap *job)
{
    const int64_t bytes = job->send_offsets[1] - job->send_offsets[0];
    if (bytes == 0)
        return VF_OK;
    return gather(state, (const char *)job->send + job->send_offsets[0], (size_t)bytes,
                  (char *)job->receive + job->receive_offsets[0]);
}

static vf_status use_gpu(void *state, int gpu, bool *direct)
{
    (void)state;
    (void)gpu;
    *direct = false;
    return VF_OK;
}

const vf_exchange *vf_exchange_alone(void)
{
    static const vf_exchange alone = {.size = 1,
                                      .node_size = 1,
                                      .gather = gather,
                                      .transpose = transpose,
                                      .swap = swap,
                                      .use_gpu = use_gpu};
    return &alone;
}
