/* Arrays that grow, and that are all released with their job. */
#include "stats/job.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* Stands before its array. */
struct vfs_allocation {
    alignas(max_align_t) vfs_allocation *next;
    vfs_allocation **link; /* the pointer that leads here */
    size_t bytes;
};

vf_status vfs_make_room(vf_stats_job *job, void *array_address, int64_t count, size_t size)
{
    vfs_allocation *array = NULL;
    memcpy(&array, array_address, sizeof array);
    const size_t held = array ? array[-1].bytes : 0;
    if (count < 0 || (uint64_t)count > PTRDIFF_MAX / 2 / size)
        return vf_out_of_memory();
    if (array && count * size <= held)
        return VF_OK;
    const size_t bytes = (size_t)vf_most((int64_t)(count * size), (int64_t)(held + held / 2));
    vfs_allocation *made =
        array ? realloc(array - 1, sizeof *made + bytes) : calloc(1, sizeof *made + bytes);
    if (!made)
        return vf_out_of_memory();
    if (array)
        memset((char *)(made + 1) + held, 0, bytes - held);
    else
        *made = (vfs_allocation){.next = job->allocations, .link = &job->allocations};
    made->bytes = bytes;
    *made->link = made;
    if (made->next)
        made->next->link = &made->next;
    array = made + 1;
    memcpy(array_address, &array, sizeof array);
    return VF_OK;
}

void vfs_release_memory(vf_stats_job *job)
{
    for (vfs_allocation *next; job->allocations; job->allocations = next) {
        next = job->allocations->next;
        free(job->allocations);
    }
}
