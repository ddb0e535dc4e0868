/* The program that is running a command in its own process, and the arrays that it lends. */
#ifndef VF_IO_HOST_H
#define VF_IO_HOST_H

#include "voroflip_commands.h"

/** NULL in the tool. */
const vf_host *vf_current_host(void);

/** Borrows `host` until the next call, which may give NULL. */
void vf_set_host(const vf_host *host);

bool vf_host_wants_stop(void);

/** Fails if the host wants a stop. For work that has nothing to save. */
vf_status vf_host_allows_more(void);

/** The host's array of that name, or NULL. */
const vf_array *vf_lent_array(const char *name);

#endif
