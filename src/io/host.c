/* The program that is running a command in its own process. */
#include "io/host.h"

#include <stdlib.h>
#include <string.h>

static const vf_host *current;

const vf_host *vf_current_host(void)
{
    return current;
}

void vf_set_host(const vf_host *host)
{
    current = host;
}

bool vf_host_wants_stop(void)
{
    return current && current->wants_stop && current->wants_stop(current->state);
}

vf_status vf_host_allows_more(void)
{
    return vf_host_wants_stop() ? vf_fail(VF_ERROR_IO, "stopped by the calling program") : VF_OK;
}

static int compare_name(const void *name, const void *array)
{
    return strcmp(name, ((const vf_named_array *)array)->name);
}

const vf_array *vf_lent_array(const char *name)
{
    if (!current || current->array_count < 1)
        return NULL;
    const vf_named_array *found =
        bsearch(name, current->arrays, (size_t)current->array_count, sizeof *found, compare_name);
    return found ? &found->array : NULL;
}
