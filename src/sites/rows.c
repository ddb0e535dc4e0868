/* Rows of the latest frame's sites, as samples and labels go through them. */
#include "rows.h"

enum { STAGED_BYTES = 64 << 20 };

void vf_require_sites(vf_tracker *t, const char *what)
{
    if (t->of_points)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT, "%s need a field; points have no sites", what);
    else if (!t->has_results)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "%s need droplets, but no frame was run, or the last failed", what);
}

int64_t vf_rows_at_once(const vf_tracker *t, vf_memory memory, size_t row_bytes)
{
    const bool staged = t->device->is_gpu && memory == VF_MEMORY_HOST;
    return staged ? VF_MAX(1, (int64_t)(STAGED_BYTES / row_bytes)) : INT32_MAX;
}

static uint32_t strands_before(vf_tracker *t, const vf_sites *sites, int64_t row)
{
    if (row == 0)
        return 0;
    return vf_read_count(t->device, sites->first_strand + row * sites->lattice.row_words);
}

vf_range vf_choose_rows(vf_tracker *t, int64_t first, int64_t count, vf_row_args *a)
{
    a->sites = vf_sites_of(t, &t->past->field);
    a->first_row = (uint32_t)first;
    a->end_row = (uint32_t)(first + count);
    /* Strands are numbered by where they begin, which may be some rows higher up. */
    const int64_t higher = a->sites.lattice.starts ? 0 : first % a->sites.own_rows % VF_STRAND_ROWS;
    a->first_strand = strands_before(t, &a->sites, first - higher);
    return vf_up_to((int64_t)strands_before(t, &a->sites, first + count) - a->first_strand);
}
