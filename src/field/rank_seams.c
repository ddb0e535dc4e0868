/* Merges clusters that the seams between ranks have cut into pieces.
 *
 * Two neighbouring ranks swap a description of each run, or in 3D each strand, in the layer that
 * both see. A cluster that lies on that seam alone is settled by those two. Only the few that pass
 * right through a slab are told to all ranks. */
#include "tracker.h"

#include <stdlib.h>

/* The piece `after` the seam lies at root.shift in the frame of the piece `before` it. */
typedef struct {
    vf_piece before, after;
} joint;

/* The pieces that joints name, in order of their keys, as the nodes of a forest. */
typedef struct {
    vf_piece *pieces;
    int64_t count;
    vf_shifted_forest forest;
} piece_set;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_side_and_site(const void *first, const void *second)
{
    const vf_piece *a = first, *b = second;
    return a->side != b->side ? COMPARE(a->side, b->side) : COMPARE(a->site, b->site);
}

static int by_key(const void *first, const void *second)
{
    return COMPARE(((const vf_piece *)first)->key, ((const vf_piece *)second)->key);
}

static int by_pieces(const void *first, const void *second)
{
    const joint *a = first, *b = second;
    if (a->before.key != b->before.key)
        return by_key(&a->before, &b->before);
    if (a->after.key != b->after.key)
        return by_key(&a->after, &b->after);
    return memcmp(a->after.root.shift, b->after.root.shift, sizeof a->after.root.shift);
}

/* Sorts, drops repeats, and returns how many items are left. */
static int64_t sort_distinct(void *items, int64_t count, size_t size,
                             int (*compare)(const void *, const void *))
{
    char *bytes = items;
    size_t kept = 0;
    if (count > 0)
        qsort(items, (size_t)count, size, compare);
    for (size_t i = 0; i < (size_t)count; i++)
        if (kept == 0 || compare(bytes + (kept - 1) * size, bytes + i * size) != 0)
            memmove(bytes + kept++ * size, bytes + i * size, size);
    return (int64_t)kept;
}

static vf_piece *download_pieces(vf_tracker *t, const vf_piece *pieces, int64_t count,
                                 vf_buffer *buffer)
{
    vf_piece *copy = vf_reserve_host(&t->ranks, buffer, (size_t)count * sizeof *copy);
    vf_transfer(t->device, copy, pieces, (size_t)count * sizeof *copy);
    if (t->device->status != VF_OK)
        return NULL;
    qsort(copy, (size_t)count, sizeof *copy, by_side_and_site);
    return copy;
}

typedef struct {
    vf_tracker *t;
    const vf_piece *on_device, *sorted;
    int64_t count;
} own_pieces;

static void sort_own_pieces(void *opaque)
{
    own_pieces *own = opaque;
    own->sorted = download_pieces(own->t, own->on_device, own->count, &own->t->host.lists[0]);
}

/* Pairs this rank's runs with its neighbours'. */
static int64_t make_joints(vf_tracker *t, const vf_label_args *a, int64_t edges, vf_buffer *out)
{
    vf_route_args addresses = {
        .sort = vf_addresses(&t->router, edges), .ranks = t->ranks.size, .numbers = a->piece_ranks};
    vf_address_as_given(t->device, &addresses, vf_up_to(edges));
    vf_plan_route(&t->router, &addresses.sort, &t->route);
    vf_buffer *received = &t->field.buffers.other_pieces;
    own_pieces mine = {t, .on_device = a->pieces, .count = edges};
    vf_defer_swaps(&t->ranks);
    vf_send(&t->router, &t->route, a->pieces, sizeof(vf_piece), received);
    vf_finish_swaps_during(&t->ranks, sort_own_pieces, &mine);
    const int64_t count = t->route.received;
    const vf_piece *own = mine.sorted;
    const vf_piece *other = download_pieces(t, received->data, count, &t->host.lists[1]);
    joint *joints = vf_reserve_host(&t->ranks, out, (size_t)count * sizeof *joints);
    if (!own || !other || !joints)
        return 0;

    own += edges - count; /* edges that cross no seam between ranks sort first */
    int64_t near = 0;
    while (near < count && own[near].side == VF_IN_FIRST_LAYER)
        near++;
    for (int64_t i = 0; i < count; i++) {
        const vf_piece *twin = &other[(i + count - near) % count];
        joint *j = &joints[i];
        *j = i < near ? (joint){*twin, own[i]} : (joint){own[i], *twin};
        for (int k = 0; k < 3; k++)
            j->after.root.shift[k] = j->before.root.shift[k] - j->after.root.shift[k];
        /* Contacts take the halo for the layer after the slab, even across the periodic seam. */
        if (!a->joins_runs && j->after.key >> 32 <= j->before.key >> 32)
            j->after.root.shift[t->config.dim - 1]++;
    }
    return count;
}

static vf_image node_of(const piece_set *set, const vf_piece *piece)
{
    const vf_piece *found = bsearch(piece, set->pieces, (size_t)set->count, sizeof *piece, by_key);
    return (vf_image){(uint32_t)(found - set->pieces), {0, 0, 0}};
}

static bool passes_through(const vf_piece *piece)
{
    return (piece->marks & VF_IN_FIRST_LAYER) && (piece->marks & VF_IN_HALO);
}

/* Joins the pieces. In each root, `side` then tells if any of its set passes through a slab. */
static piece_set join_pieces(vf_tracker *t, const joint *joints, int64_t count)
{
    const size_t room = 2 * (size_t)count;
    piece_set set = {.pieces =
                         vf_reserve_host(&t->ranks, &t->host.lists[0], room * sizeof(vf_piece))};
    set.forest.hooks =
        vf_reserve_host(&t->ranks, &t->host.lists[1], room * (sizeof(vf_image) + sizeof(uint32_t)));
    if (!set.pieces || !set.forest.hooks || count == 0)
        return set;
    set.forest.hook_of = (uint32_t *)(set.forest.hooks + room);
    memset(set.forest.hook_of, 0xff, room * sizeof(uint32_t));
    memcpy(set.pieces, joints, room * sizeof(vf_piece));
    set.count = sort_distinct(set.pieces, 2 * count, sizeof(vf_piece), by_key);
    for (int64_t i = 0; i < set.count; i++)
        set.pieces[i].side = false;
    for (int64_t i = 0; i < count; i++) {
        const uint32_t before = node_of(&set, &joints[i].before).node;
        vf_image after = joints[i].after.root;
        after.node = node_of(&set, &joints[i].after).node;
        if (!vf_unite_shifted(&set.forest, (uint32_t)i, before, after))
            set.pieces[before].marks |= VF_PERCOLATES;
    }
    for (uint32_t i = 0; i < set.count; i++)
        if (passes_through(&set.pieces[i]))
            set.pieces[vf_find_shifted(&set.forest, (vf_image){.node = i}).node].side = true;
    return set;
}

/* Joins the pieces, with the joints of all ranks for clusters that pass through a slab. */
static piece_set join_near_and_far(vf_tracker *t, joint *joints, int64_t count)
{
    const piece_set set = join_pieces(t, joints, count);
    joint *open = vf_reserve_host(&t->ranks, &t->host.lists[3], (size_t)count * sizeof *open);
    int64_t closed = 0, told = 0;
    for (int64_t i = 0; open && i < count; i++) {
        const vf_image root = vf_find_shifted(&set.forest, node_of(&set, &joints[i].before));
        if (!set.pieces[root.node].side)
            joints[closed++] = joints[i];
        else if (joints[i].before.key >> 32 == (uint64_t)t->ranks.rank)
            open[told++] = joints[i];
    }
    const int64_t far = vf_gather_lists(&t->ranks, open, told, sizeof *open, &t->host.gathered);
    if (far == 0)
        return set;
    joint *all =
        vf_reserve_host(&t->ranks, &t->host.lists[3], (size_t)(closed + far) * sizeof *all);
    if (!all || !joints)
        return set;
    memcpy(all, joints, (size_t)closed * sizeof *all);
    memcpy(all + closed, t->host.gathered.data, (size_t)far * sizeof *all);
    return join_pieces(t, all, closed + far);
}

/* Most pieces lie in their set's own frame. */
static void shift_moments(const vf_tracker *t, vf_moments *moments, const int32_t shift[3],
                          const vf_tiling *tiling)
{
    if (shift[0] || shift[1] || shift[2])
        vf_shift_moments(moments, t->config.dim, shift, tiling);
}

/* Gives each set's marks to its first piece that has sites, and absorbs the others. Each gets the
 * key of that piece, and the set's sums in its own frame. `site` keeps its own key. */
static void total_pieces(vf_tracker *t, const vf_tiling *tiling, const piece_set *set)
{
    vf_piece *totals =
        vf_reserve_host(&t->ranks, &t->host.lists[2], (size_t)set->count * sizeof *totals);
    if (!totals)
        return;
    for (int64_t i = 0; i < set->count; i++)
        totals[i] = (vf_piece){.key = UINT64_MAX};
    for (uint32_t i = 0; i < set->count; i++) {
        vf_piece *piece = &set->pieces[i];
        const vf_image root = vf_find_shifted(&set->forest, (vf_image){.node = i});
        vf_piece *total = &totals[root.node];
        shift_moments(t, &piece->moments, root.shift, tiling);
        vf_add_moments(&total->moments, &piece->moments);
        total->marks |= piece->marks;
        if (piece->moments.term[VF_N] > 0)
            total->key = VF_MIN(total->key, piece->key);
    }
    for (uint32_t i = 0; i < set->count; i++) {
        vf_piece *piece = &set->pieces[i];
        const vf_image root = vf_find_shifted(&set->forest, (vf_image){.node = i});
        const vf_piece *total = &totals[root.node];
        const int32_t back[3] = {-root.shift[0], -root.shift[1], -root.shift[2]};
        piece->moments = total->moments;
        shift_moments(t, &piece->moments, back, tiling);
        piece->marks =
            total->key == piece->key ? total->marks : VF_ABSORBED | (total->marks & VF_PERCOLATES);
        piece->site = piece->key;
        piece->key = total->key;
    }
}

/* Lists the pieces, of any rank, that this rank's have absorbed. It will tell them their droplets.
 */
static void list_absorbed(vf_tracker *t, vf_label_args *a, const piece_set *set)
{
    vf_piece *list = t->host.lists[2].data; /* the totals are done with */
    int64_t count = 0;
    for (int64_t i = 0; t->device->status == VF_OK && i < set->count; i++) {
        const vf_piece *piece = &set->pieces[i];
        if ((piece->marks & VF_ABSORBED) && piece->key >> 32 == (uint64_t)t->ranks.rank)
            list[count++] = *piece;
    }
    t->field.pieces = count;
    a->asked =
        vf_upload(t->device, &t->field.buffers.other_pieces, list, (size_t)count * sizeof *list);
}

/* Absorbed pieces come first, in the order in which their droplets will arrive. */
static int by_arrival(const void *first, const void *second)
{
    const vf_piece *a = first, *b = second;
    const uint64_t from_a = a->marks & VF_ABSORBED ? a->key >> 32 : UINT64_MAX;
    const uint64_t from_b = b->marks & VF_ABSORBED ? b->key >> 32 : UINT64_MAX;
    return from_a != from_b ? COMPARE(from_a, from_b) : COMPARE(a->site, b->site);
}

static void apply_own_pieces(vf_tracker *t, const vf_label_args *a, const piece_set *set)
{
    int64_t own = 0;
    for (int64_t i = 0; t->device->status == VF_OK && i < set->count; i++)
        if (set->pieces[i].site >> 32 == (uint64_t)t->ranks.rank)
            set->pieces[own++] = set->pieces[i];
    own = sort_distinct(set->pieces, own, sizeof(vf_piece), by_arrival);
    vf_transfer(t->device, a->pieces, set->pieces, (size_t)own * sizeof(vf_piece));
    vf_apply_pieces(t->device, a, vf_up_to(own));
}

void vf_merge_pieces(vf_tracker *t, vf_label_args *a, int64_t edges)
{
    vf_device *device = t->device;
    a->pieces = VF_RESERVE(device, &t->field.buffers.pieces, vf_piece, edges);
    a->piece_ranks = VF_RESERVE(device, &t->field.buffers.piece_ranks, uint32_t, edges);
    a->seams.droplets = VF_RESERVE(device, &t->field.buffers.node_droplets, uint32_t, 2 * edges);
    vf_describe_pieces(device, a, vf_up_to(edges));

    vf_buffer *joints = &t->host.lists[2];
    int64_t count = make_joints(t, a, edges, joints);
    count = sort_distinct(joints->data, count, sizeof(joint), by_pieces);
    const piece_set set = join_near_and_far(t, joints->data, count);
    total_pieces(t, &a->sites.tiling, &set);
    list_absorbed(t, a, &set);
    apply_own_pieces(t, a, &set);
}

void vf_name_shared_pieces(vf_tracker *t, vf_label_args *a)
{
    vf_device *device = t->device;
    vf_route *route = &t->route;
    uint64_t splitters[t->ranks.size];
    for (int r = 0; r < t->ranks.size; r++)
        splitters[r] = (uint64_t)(r + 1) << 32;
    const int64_t count = t->field.pieces;
    vf_buffer *droplets = &t->field.buffers.piece_ranks;
    vf_plan_by_key(&t->router, a->asked ? &a->asked->site : NULL, sizeof *a->asked, count,
                   splitters, route);
    a->answers = VF_RESERVE(device, droplets, uint32_t, count);
    vf_answer_for_pieces(device, a, vf_up_to(count));
    a->answers = vf_send(&t->router, route, a->answers, sizeof *a->answers, droplets);
    vf_name_pieces(device, a, vf_up_to(route->received));
}
