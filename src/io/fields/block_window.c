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

/* A bad block is an error only once it is needed, so the frames before it are kept. */
static vf_status fill(vf_block_window *window, int64_t needed, int64_t count, int threads)
{
    int64_t good = count;
#pragma omp parallel for num_threads(threads) reduction(min : good) schedule(dynamic) if (count > 1)
    for (int64_t i = 0; i < count; i++)
        if (i < good && window->decode(window->owner, window->first + i, omp_get_thread_num(),
                                       window->bytes + i * window->block_bytes) != VF_OK)
            good = i;
    window->held = good;
    if (good >= needed)
        return VF_OK;
    /* Each thread has its own message, so this one meets the failure again. */
    TRY(window->decode(window->owner, window->first + good, 0,
                       window->bytes + good * window->block_bytes));
    return vf_read_failed();
}

vf_status vf_window_get(vf_block_window *window, int64_t first, int64_t count, int64_t wanted,
                        int threads, const char **bytes)
{
    if (first < window->first || first + count > window->first + window->held) {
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
    const int64_t size = window->block_bytes, last = (offset + bytes - 1) / size;
    for (int64_t done = 0; done < bytes;) {
        const int64_t block = (offset + done) / size, inside = (offset + done) % size;
        const int64_t length = vf_least(bytes - done, size - inside);
        const char *from = NULL;
        TRY(vf_window_get(window, block, 1, last - block + 1, threads, &from));
        memcpy((char *)to + done, from + inside, (size_t)length);
        done += length;
    }
    return VF_OK;
}
