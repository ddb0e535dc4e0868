/* Runs the model on the CPU: rows on threads, and sites in vectors. */
#include "device.h"

#include <stdlib.h>
#include <string.h>

/* The loader picks the version that suits the processor. */
#if defined(__x86_64__) && !defined(__clang__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

SITE_CODE void sweep(const lattice *l, phase which, int y)
{
#pragma omp simd
    for (int x = 2; x < l->nx - 2; x++)
        update_site(l, which, x, y, false);
}

/* Each phase gets a loop of its own. The lattice comes by value, so that no store can alias it. */
FOR_EACH_PROCESSOR static void update_bulk(lattice l, phase which, int y)
{
    if (which == COLLIDE)
        sweep(&l, COLLIDE, y);
    else
        sweep(&l, STREAM, y);
}

static void update(const lattice *l, phase which, int first_row, int rows)
{
#pragma omp parallel for schedule(static, 4)
    for (int y = first_row; y < first_row + rows; y++) {
        const bool has_bulk = !is_edge_row(l, y);
        if (has_bulk)
            update_bulk(*l, which, y);
        for (int x = 0; x < l->nx; x = has_bulk && x == 1 ? l->nx - 2 : x + 1)
            update_site(l, which, x, y, true);
    }
}

static void *allocate(size_t bytes)
{
    void *data = malloc(bytes);
    if (!data)
        stop("too little host memory; use a smaller lattice or more nodes");
    return data;
}

static void copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

static void do_nothing(void)
{
}

device cpu_device(void)
{
    return (device){VF_MEMORY_HOST, NULL, allocate, free, copy, update, do_nothing, do_nothing};
}

#ifndef WITH_CUDA
bool open_gpu(int node_rank, device *gpu)
{
    (void)node_rank, (void)gpu;
    return false;
}
#endif
