/* Copies of what other ranks know about their droplets, kept after a rank's own. On one rank these
 * calls do nothing; on several they are collective. */
#ifndef VF_GHOSTS_H
#define VF_GHOSTS_H

#include "routes.h"

typedef struct {
    vf_directory directory;
    vf_route route;
    struct {
        vf_buffer indices, asked, marks, items, offsets;
    } buffers;
} vf_ghosts;

/* 32-bit indices of droplets, `stride` bytes apart. Those with the top bit set are passed over. */
typedef struct {
    const void *data;
    size_t offset, stride;
    int64_t count;
} vf_mentions;

/* The droplets at the far ends of links. */
#define VF_LINK_MENTIONS(links, count) ((vf_mentions){links, 4, sizeof(uint64_t), count})

/* Makes ghosts of the droplets mentioned. ends[r] is the index after the last of rank r. If swaps
 * are deferred, they must be finished before a fetch. */
void vf_plan_ghosts(vf_router *router, const uint64_t *ends, const vf_mentions *lists,
                    int list_count, vf_ghosts *ghosts);

/* Appends the ghosts' items or rows to the rank's own. The buffers may move. */
void vf_fetch(vf_router *router, vf_ghosts *ghosts, vf_buffer *items, size_t size);
void vf_fetch_rows(vf_router *router, vf_ghosts *ghosts, vf_rows rows);

void vf_ghosts_free(vf_device *device, vf_ghosts *ghosts);

/* Asks the ranks for the items at `count` 64-bit indices. Returns the positions that this rank has
 * been asked for, in the order of the route. */
const uint32_t *vf_ask(vf_router *router, const uint64_t *ends, const uint64_t *indices,
                       int64_t count, vf_ghosts *ghosts);

#endif
