/* Small reductions over the ranks. */
#include "io/ranks.h"

#include "io/try.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Values at a time, so that a rank's memory does not grow with the number of ranks. */
enum { MOST_GATHERED = 1 << 18 };

/* Collects `bytes` from each rank into new memory, which the caller frees even on failure. */
static vf_status gather_new(const vf_exchange *exchange, const void *mine, size_t bytes, void **all)
{
    *all = calloc((size_t)exchange->size, bytes);
    TRY(vf_agree(exchange, *all ? VF_OK : vf_out_of_memory()));
    return *all ? exchange->gather(exchange->state, mine, bytes, *all) : VF_ERROR_MEMORY;
}

static vf_status sum_some(const vf_exchange *exchange, int64_t *values, int count, int64_t *before)
{
    void *gathered = NULL;
    const vf_status status = gather_new(exchange, values, count * sizeof *values, &gathered);
    const int64_t *all = gathered;
    for (int i = 0; status == VF_OK && i < count; i++) {
        values[i] = 0;
        for (int64_t rank = 0; rank < exchange->size; rank++) {
            if (before && rank == exchange->rank)
                before[i] = values[i];
            values[i] += all[rank * count + i];
        }
    }
    free(gathered);
    return status;
}

vf_status vf_sum_over_ranks(const vf_exchange *exchange, int64_t *values, int count,
                            int64_t *before)
{
    const int at_once = MOST_GATHERED / exchange->size + 1;
    for (int64_t first = 0; first < count; first += at_once)
        TRY(sum_some(exchange, values + first,
                     count - first < at_once ? (int)(count - first) : at_once,
                     before ? before + first : NULL));
    return VF_OK;
}

vf_status vf_share_bytes(const vf_exchange *exchange, void *data, size_t bytes)
{
    void *gathered = NULL;
    const vf_status status = gather_new(exchange, data, bytes, &gathered);
    if (status == VF_OK)
        memcpy(data, gathered, bytes);
    free(gathered);
    return status;
}

vf_status vf_share_text(const vf_exchange *exchange, char text[PATH_MAX])
{
    int64_t length = exchange->rank == 0 ? (int64_t)strlen(text) : 0;
    TRY(vf_sum_over_ranks(exchange, &length, 1, NULL));
    return vf_share_bytes(exchange, text, (size_t)length + 1);
}

vf_status vf_max_over_ranks(const vf_exchange *exchange, double *value)
{
    void *gathered = NULL;
    const vf_status status = gather_new(exchange, value, sizeof *value, &gathered);
    const double *all = gathered;
    for (int rank = 0; status == VF_OK && rank < exchange->size; rank++)
        *value = fmax(*value, all[rank]);
    free(gathered);
    return status;
}
