/* Runs the tests of several ranks: all groups, or the named one. */
#include "ranks.h"
#include "session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GROUP(name) int run_##name##_tests(void);
TEST_GROUPS
#undef GROUP

#define GROUP(name) {#name, run_##name##_tests},
static const test_group groups[] = {TEST_GROUPS};

vf_exchange *world;
paired_run run;
bool over_nccl;

bool more_rounds(int round, int rounds)
{
    return begin_round(round, over_nccl ? 1 : testing_gpu() ? 8 : rounds);
}

int next_dim(void)
{
    static int calls;
    return 2 + calls++ % 2;
}

void start_field(field *grid)
{
    vf_tracker_config *config = &grid->config;
    config->own_slab = random_chance(0.4);
    if (config->own_slab)
        random_share(world, config->size[config->dim - 1], &config->slab_first,
                     &config->slab_count);
    require_ok(pair_for_field(&run, grid));
}

/* Ranks with distinct host ids may use NCCL on one GPU; ranks with the same id and GPU may not. */
static void choose_transport(void)
{
    char host[32];
    snprintf(host, sizeof host, "voroflip-test-%d", over_nccl ? world->rank : 0);
    setenv("NCCL_HOSTID", host, 1);
    setenv("NCCL_SOCKET_IFNAME", "lo", 1);
    setenv("NCCL_IB_DISABLE", "1", 1);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    char first_gpu[128];
    snprintf(first_gpu, sizeof first_gpu, "%s", visible ? visible : "0");
    first_gpu[strcspn(first_gpu, ",")] = 0;
    setenv("CUDA_VISIBLE_DEVICES", first_gpu, 1);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 4) {
        fputs("usage: mpirun -n RANKS test_ranks cpu|gpu|nccl [GROUP [TEST-PATTERN]]\n", stderr);
        return 2;
    }
    over_nccl = strcmp(argv[1], "nccl") == 0;
    world = start_ranks();
    require(world->size > 1, "this test needs at least 2 ranks");
    choose_transport();
    int outcome = open_test_context(over_nccl ? "gpu" : argv[1]);
    if (outcome == 0) {
        require_ok(paired_run_open(&run, (vf_context_config){.exchange = world}));
        outcome = run_groups(groups, COUNT(groups), argv + 2);
        paired_run_close(&run);
        close_test_context();
    }
    end_ranks(world);
    return outcome;
}
