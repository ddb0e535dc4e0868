/* Signals that ask `track` to stop at the end of the frame. */
#include "cli/stop.h"

#include "io/host.h"
#include "io/ranks.h"
#include "io/try.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int caught; /* any thread may run the handler */

static void note(int number)
{
    caught = number;
}

static void catch_signal(int number, int flags)
{
    if (!vf_current_host())
        sigaction(number, &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART | flags},
                  NULL);
}

/* They may come twice: from Slurm, and again from the launcher. */
void cli_catch_stop_signals(void)
{
    catch_signal(SIGTERM, 0);
    catch_signal(SIGUSR1, 0);
}

void cli_catch_interrupt(void)
{
    catch_signal(SIGINT, (int)SA_RESETHAND);
}

vf_status cli_stop_signal(const vf_exchange *exchange, const char **name)
{
    if (vf_current_host()) {
        *name = vf_host_wants_stop() ? "the calling program" : NULL;
        return VF_OK;
    }
    double number = caught;
    TRY(vf_max_over_ranks(exchange, &number));
    *name = number == SIGTERM   ? "SIGTERM"
            : number == SIGUSR1 ? "SIGUSR1"
            : number == SIGINT  ? "SIGINT"
                                : NULL;
    return VF_OK;
}
