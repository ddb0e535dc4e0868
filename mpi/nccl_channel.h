/* Carries GPU memory between ranks with NCCL. */
#ifndef VF_NCCL_CHANNEL_H
#define VF_NCCL_CHANNEL_H

#include "voroflip.h"

typedef struct vf_nccl_channel vf_nccl_channel;

/* Opens `*channel` if it is NULL and NCCL can join these GPUs. An open channel stays on its GPUs,
 * since a context may rely on it. Sets `direct` if it serves `gpu` on every rank. `host` carries
 * the small messages, and is borrowed for the life of the channel. Collective. */
vf_status vf_nccl_use_gpu(const vf_exchange *host, int gpu, vf_nccl_channel **channel,
                          bool *direct);

/* The ranks must have agreed that all are well. A failure may show on some ranks alone, whose
 * channels then carry nothing more. */
vf_status vf_nccl_swap(vf_nccl_channel *channel, const vf_swap *job);

void vf_nccl_close(vf_nccl_channel *channel);

#endif
