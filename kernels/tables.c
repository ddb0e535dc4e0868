/* Lays a frame's results out as columns. */
#include "tables.h"
#include "launch.h"

/* A narrower column takes the low bytes, which come first on every machine that CUDA runs on. */
VF_INLINE void copy_column(const vf_column_args *a, int64_t row)
{
    const char *from = a->from + (size_t)row * a->stride;
    if (a->size == 8)
        ((uint64_t *)a->to)[row] = *(const uint64_t *)from;
    else if (a->size == 4)
        ((uint32_t *)a->to)[row] = *(const uint32_t *)from;
    else
        a->to[row] = *from;
}
VF_KERNEL(copy_column, vf_column_args, VF_LIGHT)

/* The index goes to `a`, and the number of neighbours to `b`. */
VF_INLINE void tabulate_droplets(const vf_table_args *a, int64_t own)
{
    a->a[own] = (int32_t)(a->first + own);
    a->b[own] = (int32_t)(a->offsets[own + 1] - a->offsets[own]);
}
VF_KERNEL(tabulate_droplets, vf_table_args, VF_LIGHT)

VF_INLINE void write_link(const vf_table_args *a, uint32_t row, uint32_t own, uint64_t link)
{
    a->a[row] = (int32_t)own;
    a->b[row] = (int32_t)vf_link_droplet(link);
    VF_EACH_AXIS (k, a->dim)
        a->shift[k][row] = (int16_t)vf_shift_along((uint32_t)link, k);
}

VF_INLINE void count_listed_links(const vf_table_args *a, int64_t own)
{
    uint32_t listed = 0;
    for (uint32_t i = a->offsets[own]; i < a->offsets[own + 1]; i++)
        listed += vf_link_is_listed(a->first + (uint32_t)own, a->links[i]);
    a->row_of[own] = listed;
}
VF_KERNEL(count_listed_links, vf_table_args, VF_LIGHT)

/* The listed links are the last of their row. */
VF_INLINE void tabulate_links(const vf_table_args *a, int64_t own)
{
    uint32_t i = a->offsets[own + 1] - (a->row_of[own + 1] - a->row_of[own]);
    for (uint32_t row = a->row_of[own]; row < a->row_of[own + 1]; row++, i++) {
        write_link(a, row, a->first + (uint32_t)own, a->links[i]);
        if (a->area)
            a->area[row] = a->areas[i];
    }
}
VF_KERNEL(tabulate_links, vf_table_args, VF_LIGHT)

VF_INLINE void mark_records(const vf_table_args *a, int64_t place)
{
    a->row_of[place] = a->roles >> a->records[a->order[place]].role & 1;
}
VF_KERNEL(mark_records, vf_table_args, VF_LIGHT)

VF_INLINE void tabulate_changes(const vf_table_args *a, int64_t place)
{
    const vf_record *record = &a->records[a->order[place]];
    if (a->row_of[place] == a->row_of[place + 1])
        return;
    const uint32_t row = a->row_of[place];
    write_link(a, row, record->own, record->link);
    a->event[row] = a->first_event + a->event_of[place + 1] - 1;
    a->change[row] = record->role == VF_ROLE_LOST ? VF_LOST : VF_GAINED;
}
VF_KERNEL(tabulate_changes, vf_table_args, VF_LIGHT)

VF_INLINE void tabulate_lineage(const vf_table_args *a, int64_t place)
{
    if (a->row_of[place] == a->row_of[place + 1])
        return;
    const vf_record *kin = &a->records[a->order[place]];
    const uint32_t row = a->row_of[place], event = a->event_of[place + 1] - 1;
    const bool merges = kin->kind == VF_EVENT_MERGE;
    a->event[row] = a->first_event + event;
    (merges ? a->parent : a->child)[row] = (int64_t)kin->link;
    (merges ? a->child : a->parent)[row] = a->events[event].track;
}
VF_KERNEL(tabulate_lineage, vf_table_args, VF_LIGHT)

VF_INLINE void tabulate_events(const vf_table_args *a, int64_t row)
{
    a->event[row] = a->first_event + row;
}
VF_KERNEL(tabulate_events, vf_table_args, VF_LIGHT)
