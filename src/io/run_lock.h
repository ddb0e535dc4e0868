/* The lock that keeps a second writer from a run. The system drops it when its holder dies. */
#ifndef VF_IO_RUN_LOCK_H
#define VF_IO_RUN_LOCK_H

#include "voroflip.h"

/** Makes the run's folder of parts and locks it. Sets `lock` to a descriptor, or to -1. */
vf_status vf_run_lock(const char *run, const char *folder, int *lock);

/** Also removes the folder, if nothing is left in it. */
void vf_run_unlock(const char *folder, int lock);

#endif
