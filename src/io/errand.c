/* Work that a thread of its own does while the caller goes on. */
#include "io/errand.h"

#include <stdio.h>

static void *run(void *opaque)
{
    vf_errand *errand = opaque;
    errand->status = errand->work(errand->state);
    if (errand->status != VF_OK) /* each thread has its own message */
        (void)snprintf(errand->message, sizeof errand->message, "%s", vf_error_message());
    return NULL;
}

void vf_errand_start(vf_errand *errand, vf_status (*work)(void *), void *state, bool aside)
{
    errand->work = work;
    errand->state = state;
    errand->running = aside && pthread_create(&errand->thread, NULL, run, errand) == 0;
    if (!errand->running)
        run(errand);
}

void vf_errand_end(vf_errand *errand)
{
    if (errand->running)
        pthread_join(errand->thread, NULL);
    errand->running = false;
}

vf_status vf_errand_wait(vf_errand *errand)
{
    vf_errand_end(errand);
    return errand->status == VF_OK ? VF_OK : vf_fail(errand->status, "%s", errand->message);
}
