/* Signals that ask `track` to stop at the end of the frame. */
#ifndef VF_CLI_STOP_H
#define VF_CLI_STOP_H

#include "voroflip.h"

/** From now on SIGTERM and SIGUSR1 only leave a note. A host keeps its own handlers. */
void cli_catch_stop_signals(void);

/** So does the first SIGINT. */
void cli_catch_interrupt(void);

/** Sets `name` to that of a signal that any rank has caught, or to NULL. Collective. */
vf_status cli_stop_signal(const vf_exchange *exchange, const char **name);

#endif
