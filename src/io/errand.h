/* Work that a thread of its own does while the caller goes on. It must not call HDF5 or MPI. */
#ifndef VF_IO_ERRAND_H
#define VF_IO_ERRAND_H

#include "voroflip.h"

#include <pthread.h>

enum { VF_ERRAND_MESSAGE_BYTES = 2048 };

typedef struct {
    vf_status (*work)(void *state);
    void *state;
    bool running;
    pthread_t thread;
    vf_status status;
    char message[VF_ERRAND_MESSAGE_BYTES];
} vf_errand;

/** Begins the work, or does all of it if it is not to run `aside` or no thread can be had. The
 *  errand must not be running, and must not move. */
void vf_errand_start(vf_errand *errand, vf_status (*work)(void *), void *state, bool aside);

/** Waits for the work, and returns its status, as often as it is asked. A zeroed errand is done. */
vf_status vf_errand_wait(vf_errand *errand);

/** Waits for the work, and leaves this thread's message as it is. */
void vf_errand_end(vf_errand *errand);

#endif
