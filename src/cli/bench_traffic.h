/* An exchange that counts what passes through another. */
#ifndef VF_CLI_BENCH_TRAFFIC_H
#define VF_CLI_BENCH_TRAFFIC_H

#include "voroflip.h"

typedef enum {
    BENCH_COLLECTIVES = 0, /* calls that wait for every rank */
    BENCH_SWAPS,           /* calls that wait for some */
    BENCH_MESSAGES,
    BENCH_SENT_BYTES,
    BENCH_COLLECTED_BYTES, /* received in collectives */
    BENCH_COUNTERS
} bench_counter;

extern const char *const bench_counter_names[BENCH_COUNTERS];

typedef struct {
    vf_exchange exchange;
    const vf_exchange *counted;
    double counters[BENCH_COUNTERS];
} bench_traffic;

/** `traffic` must not move while its exchange is in use. */
void bench_count_traffic(bench_traffic *traffic, const vf_exchange *counted);

#endif
