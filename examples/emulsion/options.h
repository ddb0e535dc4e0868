/* The command line of the emulsion. */
#ifndef EMULSION_OPTIONS_H
#define EMULSION_OPTIONS_H

#include <stdbool.h>

typedef struct {
    int nx, ny, post_period, seed;
    int relax, steps, every, centres_every;
    double wall_speed, acceleration;
    bool wetted, overlap;
    const char *device, *centres, *fields;
} options;

/** Exits on --help, and with status 2 on bad usage. Every rank calls it. */
options read_options(int argc, char **argv);

/** Names a mistake in the command line, and exits with status 2. Every rank calls it. */
__attribute__((noreturn, format(printf, 1, 2))) void refuse(const char *format, ...);

#endif
