/* Sends items on the device to the ranks they are addressed to, and brings answers back. Every call
 * that takes a router is collective. */
#ifndef VF_ROUTES_H
#define VF_ROUTES_H

#include "picks.h"
#include "ranks.h"
#include "route.h"

typedef struct {
    vf_ranks *ranks;
    vf_sorter *sorter;
    int64_t *row_offsets[2]; /* size + 1 each */
    struct {
        vf_buffer small, splitters, starts, lengths, offsets, replies, reply_offsets;
    } buffers;
} vf_router;

/* Items arrive in the order of the ranks that sent them, and from each in its own order. */
typedef struct {
    int64_t *send_offsets, *receive_offsets; /* for each rank and one more */
    int64_t sent, received; /* what is received is known once something sent has arrived */
    vf_buffer order;        /* the item behind each one sent */
    vf_buffer picks;        /* for each item, the copy sent whose answer counts */
    int64_t items;
} vf_route;

bool vf_router_init(vf_router *router, vf_ranks *ranks, vf_sorter *sorter);
void vf_router_free(vf_router *router);
bool vf_route_init(vf_route *route, int ranks);
void vf_route_free(vf_device *device, vf_route *route);

/* A sort whose keys the caller fills with ranks, and its values with the items that go there. */
vf_sort_job vf_addresses(vf_router *router, int64_t count);
void vf_plan_route(vf_router *router, const vf_sort_job *addresses, vf_route *route);
/* Plans one copy of each item, by a 64-bit key every `stride` bytes; see vf_rank_for. */
void vf_plan_by_key(vf_router *router, const void *keys, size_t stride, int64_t count,
                    const uint64_t *splitters, vf_route *route);

/* These two return the buffer's data. While swaps are deferred, it may yet move, unless this is a
 * send along a route that has been used. */
void *vf_send(vf_router *router, const vf_route *route, const void *items, size_t size,
              vf_buffer *received);
/* Takes an answer for each item received, and gives one for each item that the route began with. */
void *vf_answer(vf_router *router, const vf_route *route, const void *answers, size_t size,
                vf_buffer *out);
/* Every call for rows finishes any deferred swaps. */
void vf_answer_rows(vf_router *router, const vf_route *route, vf_rows answers, vf_rows out);

/* Answers in the order sent, placed after the first `kept` items or rows of `out`. */
void vf_append_answers(vf_router *router, const vf_route *route, const void *answers, size_t size,
                       vf_buffer *out, int64_t kept);
void vf_append_row_answers(vf_router *router, const vf_route *route, vf_rows answers, vf_rows out,
                           int64_t kept);

#endif
