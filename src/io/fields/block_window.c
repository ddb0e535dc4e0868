/* A few successive blocks of compressed data, which all threads decode together. */
#include "io/fields/block_window.h"

#include "io/fields/formats.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { SPARE_BYTES = 256 << 20 }; /* most to spend on blocks that are not needed yet */

static vf_status reserve(vf_block_window *window, int64_t count)
{
    if (count <= window->capacity)
        return VF_OK;
    TRY(vf_check_held((double)count * (double)window->block_bytes));
    free(window->bytes);
    window->bytes = malloc((size_t)(count * window->block_bytes));
    window->capacity = window->bytes ? count : 0;
    return window->bytes ? VF_OK : vf_out_of_memory();
}

/* Returns how many of the blocks are good before any bad one. */
static int64_t decode_all(const vf_block_window *window, int64_t first, int64_t count, int threads,
                          char *to)
{
    int64_t good = count;
#pragma omp parallel for num_threads(threads) reduction(min : good) schedule(dynamic) if (count > 1)
    for (int64_t i = 0; i < count; i++)
        if (i < good && window->decode(window->owner, first + i, omp_get_thread_num(),
                                       to + i * window->block_bytes) != VF_OK)
            good = i;
    return good;
}

/* A bad block is an error only once it is needed, so the frames before it are kept. */
static vf_status fill(vf_block_window *window, int64_t needed, int64_t count, int threads)
{
    window->held = decode_all(window, window->first, count, threads, window->bytes);
    if (window->held >= needed)
        return VF_OK;
    /* Each thread has its own message, so this one meets the failure again. */
    TRY(window->decode(window->owner, window->first + window->held, 0,
                       window->bytes + window->held * window->block_bytes));
    return vf_read_failed();
}

static bool holds(const vf_block_window *window, int64_t first, int64_t count)
{
    return first >= window->first && first + count <= window->first + window->held;
}

vf_status vf_window_get(vf_block_window *window, int64_t first, int64_t count, int64_t wanted,
                        int threads, const char **bytes)
{
    if (!holds(window, first, count)) {
        wanted = vf_least(vf_most(wanted, threads), SPARE_BYTES / window->block_bytes);
        wanted = vf_most(count, vf_least(wanted, window->block_count - first) / count * count);
        window->first = first;
        window->held = 0;
        TRY(reserve(window, wanted));
        TRY(fill(window, count, wanted, threads));
    }
    *bytes = window->bytes + (first - window->first) * window->block_bytes;
    return VF_OK;
}

vf_status vf_window_read(vf_block_window *window, int64_t offset, int64_t bytes, int threads,
                         void *to)
{
    const int64_t size = window->block_bytes;
    for (int64_t done = 0; done < bytes;) {
        const int64_t block = (offset + done) / size, inside = (offset + done) % size;
        /* Whole blocks go straight to their place. */
        const int64_t whole = inside || holds(window, block, 1) ? 0 : (bytes - done) / size;
        const int64_t good =
            whole >= threads ? decode_all(window, block, whole, threads, (char *)to + done) : 0;
        const int64_t length = good ? good * size : vf_least(bytes - done, size - inside);
        const char *from = NULL;
        if (!good) {
            TRY(vf_window_get(window, block, 1, 1, threads, &from));
            memcpy((char *)to + done, from + inside, (size_t)length);
        }
        done += length;
    }
    return VF_OK;
}
