/* Rows of the latest frame's sites, as samples and labels go through them. */
#ifndef VF_SITE_ROWS_H
#define VF_SITE_ROWS_H

#include "site_values.h"
#include "tracker.h"

/* Fails the device unless the latest frame is a field's. `what` is in the plural. */
void vf_require_sites(vf_tracker *t, const char *what);

/* How many rows to take at once. Between a GPU and the host they go through a small buffer. */
int64_t vf_rows_at_once(const vf_tracker *t, vf_memory memory, size_t row_bytes);

/* Sets the rows, counted from the start of the slab, and returns the range of their strands. */
vf_range vf_choose_rows(vf_tracker *t, int64_t first, int64_t count, vf_row_args *args);

#endif
