/* Two lock-free union-finds: a plain one, and one that keeps periodic offsets. */
#ifndef VF_FOREST_H
#define VF_FOREST_H

#include "portable.h"

/* A parent is never greater than its child, so a root is the lowest member of its set. */
VF_INLINE uint32_t vf_find(uint32_t *parents, uint32_t node)
{
    uint32_t parent = vf_atomic_load(&parents[node]);
    while (parent != node) {
        const uint32_t next = vf_atomic_load(&parents[parent]);
        if (next == parent)
            break;
        vf_atomic_store(&parents[node], next);
        node = parent;
        parent = next;
    }
    return parent;
}

VF_INLINE void vf_unite(uint32_t *parents, uint32_t a, uint32_t b)
{
    for (;;) {
        a = vf_find(parents, a);
        b = vf_find(parents, b);
        const uint32_t low = VF_MIN(a, b), high = VF_MAX(a, b);
        if (a == b || vf_atomic_swap_if(&parents[high], high, low) == high)
            return;
    }
}

/* A node, or the image of it that lies `shift` periods away. */
typedef struct {
    uint32_t node;
    int32_t shift[3];
} vf_image;

/* A root is hung under another by filling in a hook, which belongs to the edge that joins them,
 * and then publishing the hook's number in one atomic step. */
typedef struct {
    uint32_t *hook_of; /* for each node; VF_NONE at a root */
    vf_image *hooks;   /* for each edge: the parent, and where the child lies in its frame */
} vf_shifted_forest;

VF_INLINE vf_image vf_climb(const vf_shifted_forest *forest, vf_image image, bool growing)
{
    for (uint32_t hook; (hook = vf_atomic_load(&forest->hook_of[image.node])) != VF_NONE;) {
        if (growing)
            vf_fence();
        const vf_image *up = &forest->hooks[hook];
        image.node = vf_atomic_load(&up->node);
        for (int k = 0; k < 3; k++)
            image.shift[k] += (int32_t)vf_atomic_load((const uint32_t *)&up->shift[k]);
    }
    return image;
}

/* The root of an image, and where that image lies in the root's frame, once all joins are made. */
VF_INLINE vf_image vf_find_shifted(const vf_shifted_forest *forest, vf_image image)
{
    return vf_climb(forest, image, false);
}

/* Joins node `a` to the image `b`. Returns false if that joins a set to an image of itself. */
VF_INLINE bool vf_unite_shifted(const vf_shifted_forest *forest, uint32_t edge, uint32_t a,
                                vf_image b)
{
    vf_image own = {a, {b.shift[0], b.shift[1], b.shift[2]}}, other = {b.node, {0, 0, 0}};
    for (;;) {
        own = vf_climb(forest, own, true);
        other = vf_climb(forest, other, true);
        /* Paths are never shortened; a scrambled order keeps them logarithmic. */
        const bool hang_other = vf_scramble(own.node) < vf_scramble(other.node);
        const vf_image parent = hang_other ? own : other, child = hang_other ? other : own;
        vf_image hook = {parent.node, {0, 0, 0}};
        for (int k = 0; k < 3; k++)
            hook.shift[k] = parent.shift[k] - child.shift[k];
        if (own.node == other.node)
            return !(hook.shift[0] | hook.shift[1] | hook.shift[2]);
        forest->hooks[edge] = hook;
        vf_fence();
        if (vf_atomic_swap_if(&forest->hook_of[child.node], VF_NONE, edge) == VF_NONE)
            return true;
    }
}

#endif
