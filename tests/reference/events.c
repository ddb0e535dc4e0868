/* Tracks, changes and events, from the graphs of two frames. */
#include "matching.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { UNCLAIMED = -1 };

typedef struct {
    const space *where;
    const results *frames[2], *got;
    results *now;
    match *matches[2];
    bool *adjacent[2]; /* square matrices, blind to shifts */
    change_row *changes;
    int64_t change_count, first_event;
} comparison;

static bool *adjacency_of(const results *frame)
{
    const int64_t count = frame->frame.droplets;
    bool *adjacent = allocate(count * count, sizeof *adjacent);
    for (int64_t i = 0; i < frame->frame.links; i++) {
        const link_key link = frame->links[i].key;
        adjacent[link.a * count + link.b] = adjacent[link.b * count + link.a] = true;
    }
    return adjacent;
}

static bool are_linked(const comparison *job, int side, int64_t a, int64_t b)
{
    return job->adjacent[side][a * job->frames[side]->frame.droplets + b];
}

/* The index, in frame `side`, of a matched droplet of Now. */
static int64_t index_in(const comparison *job, int side, int64_t now)
{
    return side == NOW ? now : job->matches[NOW][now].partner;
}

/* The shift of the image of its partner that a droplet of Past moved to. */
static image move_of(const comparison *job, int64_t past)
{
    return nearest_image(job->where, job->frames[PAST]->droplets[past].centre,
                         job->now->droplets[job->matches[PAST][past].partner].centre, NULL);
}

/* A link of frame `side` between matched droplets, as the other frame would name it. */
static link_key carry(const comparison *job, int side, link_key link)
{
    link_key carried = {
        job->matches[side][link.a].partner, job->matches[side][link.b].partner, {0}};
    const link_key *past = side == PAST ? &link : &carried;
    const image of_a = move_of(job, past->a), of_b = move_of(job, past->b);
    for (int k = 0; k < 3; k++)
        carried.shift[k] =
            link.shift[k] + (of_b.shift[k] - of_a.shift[k]) * (side == PAST ? 1 : -1);
    return canonical_link(carried);
}

static int compare_by_link(const void *left, const void *right)
{
    return compare_links(&((const change_row *)left)->key, &((const change_row *)right)->key);
}

static void find_changes(comparison *job)
{
    for (int side = PAST; side <= NOW; side++)
        for (int64_t i = 0; i < job->frames[side]->frame.links; i++) {
            const link_key link = job->frames[side]->links[i].key;
            if (job->matches[side][link.a].partner < 0 || job->matches[side][link.b].partner < 0)
                continue;
            const link_key carried = carry(job, side, link);
            if (!find_link(job->frames[!side], carried))
                job->changes[job->change_count++] = side == PAST
                                                        ? (change_row){UNCLAIMED, VF_LOST, carried}
                                                        : (change_row){UNCLAIMED, VF_GAINED, link};
        }
    qsort(job->changes, (size_t)job->change_count, sizeof(change_row), compare_by_link);
}

static bool is_beside(const comparison *job, int side, int64_t droplet, link_key link)
{
    return are_linked(job, side, droplet, index_in(job, side, link.a)) &&
           are_linked(job, side, droplet, index_in(job, side, link.b));
}

static bool has_own_event(const match *lone)
{
    return lone->partner < 0 && (lone->is_hub || lone->hub < 0);
}

/* The first event of a droplet without a partner that both ends are next to, as 2 * index + side,
 * or -1. */
static int64_t owner_of(const comparison *job, link_key link)
{
    int64_t first = -1;
    for (int side = PAST; side <= NOW; side++)
        for (int64_t i = 0; i < job->frames[side]->frame.droplets; i++) {
            const match *lone = &job->matches[side][i];
            const int64_t owner = has_own_event(lone) ? 2 * i + side : 2 * lone->hub + !side;
            if (lone->partner < 0 && is_beside(job, side, i, link) && (first < 0 || owner < first))
                first = owner;
        }
    return first;
}

static bool cross(const comparison *job, const change_row *p, const change_row *q)
{
    if (p->change == q->change)
        return false;
    for (int pair = 0; pair < 4; pair++) {
        const int64_t a = pair % 2 ? p->key.a : p->key.b, c = pair / 2 ? q->key.a : q->key.b;
        if (a == c || !(are_linked(job, NOW, a, c) ||
                        are_linked(job, PAST, index_in(job, PAST, a), index_in(job, PAST, c))))
            return false;
    }
    return true;
}

static void claim_crossing(comparison *job, const int64_t *owners, int64_t index, int64_t event)
{
    job->changes[index].event = event;
    for (int64_t i = 0; i < job->change_count; i++)
        if (job->changes[i].event == UNCLAIMED && owners[i] < 0 &&
            cross(job, &job->changes[index], &job->changes[i]))
            claim_crossing(job, owners, i, event);
}

static event_row *open_event(comparison *job)
{
    const int64_t row = job->now->frame.events++;
    job->now->events[row] =
        (event_row){.event = job->first_event + row, .droplet = -1, .track = -1};
    return &job->now->events[row];
}

/* Copies the event's changes to the table, and returns the first of them there. */
static const change_row *close_event(comparison *job, event_row *event)
{
    results *now = job->now;
    const change_row *first = now->changes + now->rows[VF_TABLE_CHANGES];
    for (int kind = VF_LOST; kind <= VF_GAINED; kind++)
        for (int64_t i = 0; i < job->change_count; i++)
            if (job->changes[i].event == event->event && job->changes[i].change == kind) {
                now->changes[now->rows[VF_TABLE_CHANGES]++] = job->changes[i];
                ++*(kind == VF_LOST ? &event->lost : &event->gained);
            }
    now->frame.lost += event->lost;
    now->frame.gained += event->gained;
    return first;
}

static void add_droplet_event(comparison *job, const int64_t *owners, int side, int64_t index)
{
    const droplet_row *droplet = &job->frames[side]->droplets[index];
    event_row *event = open_event(job);
    event->kind = side == PAST ? VF_EVENT_DEATH : VF_EVENT_BIRTH;
    if (job->matches[side][index].doubtful)
        event->kind = VF_EVENT_UNMATCHED;
    if (job->matches[side][index].is_hub)
        event->kind = side == PAST ? VF_EVENT_SPLIT : VF_EVENT_MERGE;
    for (int64_t i = 0; i < job->frames[!side]->frame.droplets; i++) {
        const int64_t tracks[2] = {droplet->track, job->frames[!side]->droplets[i].track};
        if (job->matches[!side][i].hub == index)
            job->now->lineage[job->now->rows[VF_TABLE_LINEAGE]++] =
                (lineage_row){event->event, tracks[side], tracks[!side]};
    }
    event->droplet = index;
    event->track = droplet->track;
    memcpy(event->place, droplet->centre, sizeof event->place);
    for (int64_t i = 0; i < job->change_count; i++)
        if (owners[i] == 2 * index + side)
            job->changes[i].event = event->event;
    close_event(job, event);
}

static bool ever_touches(const comparison *job, int64_t now)
{
    return job->now->droplets[now].touches ||
           job->frames[PAST]->droplets[index_in(job, PAST, now)].touches;
}

static vf_event_kind kind_of_single(const comparison *job, const change_row *change)
{
    if (ever_touches(job, change->key.a) && ever_touches(job, change->key.b))
        return VF_EVENT_BOUNDARY;
    if (job->where->dim == 2)
        return VF_EVENT_HALF;
    return change->change == VF_GAINED ? VF_EVENT_FLIP23 : VF_EVENT_FLIP32;
}

static void find_midpoint(const comparison *job, link_key link, double midpoint[3])
{
    for (int k = 0; k < 3; k++) {
        midpoint[k] = job->now->droplets[link.a].centre[k] + job->now->droplets[link.b].centre[k];
        for (int j = 0; j < 3; j++)
            midpoint[k] += link.shift[j] * job->where->cell[j][k];
        midpoint[k] /= 2;
    }
}

/* Midpoints that lie half a period apart have no one mean. */
static void place_event(const comparison *job, event_row *event, const change_row *changes)
{
    const int64_t count = event->lost + event->gained, row = event - job->now->events;
    double first[3], midpoint[3];
    bool undefined = false;
    find_midpoint(job, changes[0].key, first);
    memcpy(event->place, first, sizeof first);
    for (int64_t i = 1; i < count; i++) {
        find_midpoint(job, changes[i].key, midpoint);
        const image nearest = nearest_image(job->where, first, midpoint, NULL);
        for (int k = 0; k < 3; k++) {
            const double period = job->where->cell[k][k];
            event->place[k] += nearest.offset[k] / count;
            undefined |= period > 0 && fabs(nearest.offset[k]) > 0.499 * period;
        }
    }
    if (row >= job->got->rows[VF_TABLE_EVENTS])
        return;
    if (undefined)
        memcpy(event->place, job->got->events[row].place, sizeof event->place);
    forgive_wrapped(job->where, event->place, job->got->events[row].place);
}

static void add_change_event(comparison *job, const int64_t *owners, int64_t first_change)
{
    event_row *event = open_event(job);
    claim_crossing(job, owners, first_change, event->event);
    const change_row *changes = close_event(job, event);
    if (event->lost + event->gained == 1)
        event->kind = kind_of_single(job, changes);
    else
        event->kind = event->lost + event->gained == 2 ? VF_EVENT_T1 : VF_EVENT_COMPLEX;
    place_event(job, event, changes);
}

static void group_changes(comparison *job)
{
    int64_t *owners = allocate(job->change_count, sizeof *owners), next = 0;
    for (int64_t i = 0; i < job->change_count; i++)
        owners[i] = owner_of(job, job->changes[i].key);
    const int64_t counts[2] = {job->frames[PAST]->frame.droplets, job->now->frame.droplets};
    for (int64_t index = 0; index < counts[PAST] || index < counts[NOW]; index++) {
        for (int side = PAST; side <= NOW; side++)
            if (index < counts[side] && has_own_event(&job->matches[side][index]))
                add_droplet_event(job, owners, side, index);
        for (; next < job->change_count && job->changes[next].key.a == index; next++)
            if (job->changes[next].event == UNCLAIMED && owners[next] < 0)
                add_change_event(job, owners, next);
    }
    free(owners);
}

void reference_events(const space *where, bool has_ids, history *run, const results *got,
                      results *expected)
{
    const results *past = &run->past;
    const int64_t links = past->frame.links + expected->frame.links;
    comparison job = {.where = where,
                      .frames = {past, expected},
                      .got = got,
                      .now = expected,
                      .adjacent = {adjacency_of(past), adjacency_of(expected)},
                      .changes = allocate(links, sizeof(change_row)),
                      .first_event = run->events};
    expected->changes = allocate(links, sizeof(change_row));
    expected->events =
        allocate(links + past->frame.droplets + expected->frame.droplets, sizeof(event_row));
    match_frames((const space *[]){&run->past_space, where}, job.frames, has_ids, run->max_move,
                 job.matches);
    expected->lineage =
        allocate(past->frame.droplets + expected->frame.droplets, sizeof(lineage_row));
    if (past->labels)
        find_lineage(job.frames, job.matches);
    for (int64_t i = 0; i < expected->frame.droplets; i++) {
        droplet_row *droplet = &expected->droplets[i];
        const int64_t partner = job.matches[NOW][i].partner;
        if (partner >= 0)
            droplet->track = past->droplets[partner].track;
        else
            droplet->track = has_ids ? droplet->id : run->tracks++;
    }
    expected->frame.frame = run->frames++;
    if (expected->frame.frame > 0) {
        find_changes(&job);
        group_changes(&job);
    }
    run->events += expected->rows[VF_TABLE_EVENTS] = expected->frame.events;
    for (int64_t i = 0; i < expected->frame.events; i++)
        expected->frame.events_of_kind[expected->events[i].kind]++;
    for (int side = PAST; side <= NOW; side++) {
        free(job.matches[side]);
        free(job.adjacent[side]);
    }
    free(job.changes);
}
