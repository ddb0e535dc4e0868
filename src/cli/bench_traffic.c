/* An exchange that counts what passes through another. */
#include "cli/bench_traffic.h"

const char *const bench_counter_names[BENCH_COUNTERS] = {"collectives", "swaps", "messages",
                                                         "sent_bytes", "collected_bytes"};

static const vf_exchange *count_collective(bench_traffic *traffic, size_t bytes_from_each)
{
    const int others = traffic->counted->size - 1;
    traffic->counters[BENCH_COLLECTIVES] += others > 0;
    traffic->counters[BENCH_COLLECTED_BYTES] += (double)bytes_from_each * others;
    return traffic->counted;
}

static vf_status gather(void *traffic, const void *mine, size_t bytes, void *all)
{
    const vf_exchange *counted = count_collective(traffic, bytes);
    return counted->gather(counted->state, mine, bytes, all);
}

static vf_status transpose(void *traffic, const int64_t *send, int64_t *receive)
{
    const vf_exchange *counted = count_collective(traffic, sizeof *send);
    return counted->transpose(counted->state, send, receive);
}

static vf_status swap(void *state, const vf_swap *job)
{
    bench_traffic *traffic = state;
    const vf_exchange *counted = traffic->counted;
    traffic->counters[BENCH_SWAPS]++;
    for (int r = 0; r < counted->size; r++) {
        const int64_t bytes =
            r == counted->rank ? 0 : job->send_offsets[r + 1] - job->send_offsets[r];
        traffic->counters[BENCH_MESSAGES] += bytes > 0;
        traffic->counters[BENCH_SENT_BYTES] += (double)bytes;
    }
    return counted->swap(counted->state, job);
}

static vf_status use_gpu(void *state, int gpu, bool *direct)
{
    const bench_traffic *traffic = state;
    return traffic->counted->use_gpu(traffic->counted->state, gpu, direct);
}

void bench_count_traffic(bench_traffic *traffic, const vf_exchange *counted)
{
    *traffic = (bench_traffic){.exchange = *counted, .counted = counted};
    traffic->exchange.state = traffic;
    traffic->exchange.gather = gather;
    traffic->exchange.transpose = transpose;
    traffic->exchange.swap = swap;
    traffic->exchange.use_gpu = use_gpu;
}
