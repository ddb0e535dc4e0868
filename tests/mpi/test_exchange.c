/* The exchange on MPI. It is built with short pieces, so that these messages are split. */
#include "session.h"
#include "support/harness.h"

#include <stdlib.h>

static vf_exchange *world;

static char byte_of(int source, int target, int64_t place)
{
    return (char)(source * 31 + target * 17 + place % 251);
}

static int64_t random_length(void)
{
    const int64_t piece = VF_MPI_PIECE_BYTES;
    const int64_t lengths[] = {0, 0, 1, piece - 1, piece, piece + 1, 2 * piece, 7 * piece / 2};
    return RANDOM_ITEM(lengths);
}

static void gather_keeps_rank_order(void **state)
{
    for (int round = 0; begin_round(round, 30); round++) {
        const int64_t bytes = random_length();
        char *mine = allocate(bytes, 1), *all = allocate(bytes, world->size);
        for (int64_t i = 0; i < bytes; i++)
            mine[i] = byte_of(world->rank, 0, i);
        require_ok(world->gather(world->state, mine, bytes, all));
        for (int64_t i = 0; i < bytes * world->size; i++)
            assert_int_equal(all[i], byte_of((int)(i / bytes), 0, i % bytes));
        free(mine);
        free(all);
    }
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

static void swap_delivers_what_transpose_announced(void **state)
{
    const int size = world->size, rank = world->rank;
    int64_t outgoing[size], incoming[size], from[size + 1], into[size + 1];
    for (int round = 0; begin_round(round, 30); round++) {
        seed_random(round * size + rank);
        for (int peer = 0; peer < size; peer++)
            outgoing[peer] = random_length();
        require_ok(world->transpose(world->state, outgoing, incoming));
        from[0] = round % 3;
        into[0] = round % 5;
        for (int peer = 0; peer < size; peer++) {
            from[peer + 1] = from[peer] + outgoing[peer];
            into[peer + 1] = into[peer] + incoming[peer];
        }
        char *send = allocate(from[size], 1), *receive = allocate(into[size], 1);
        for (int peer = 0; peer < size; peer++)
            for (int64_t i = 0; i < outgoing[peer]; i++)
                send[from[peer] + i] = byte_of(rank, peer, i);
        int calls = 0;
        const vf_swap job = {send,
                             from,
                             receive,
                             into,
                             .meanwhile = round % 2 ? count_call : NULL,
                             .argument = &calls};
        require_ok(world->swap(world->state, &job));
        assert_int_equal(calls, round % 2);
        for (int peer = 0; peer < size; peer++)
            for (int64_t i = 0; i < incoming[peer]; i++)
                assert_int_equal(receive[into[peer] + i], byte_of(peer, rank, i));
        free(send);
        free(receive);
    }
}

static void every_rank_hears_of_the_first_failure(void **state)
{
    require_ok(vf_agree(world, VF_OK));
    for (int first = 0; first < world->size; first++) {
        const vf_status mine = world->rank == first ? VF_ERROR_IO : VF_ERROR_INPUT;
        const char *words = world->rank == first ? "the disk is nearly full" : "something else";
        require_error(vf_agree(world, world->rank < first ? VF_OK : vf_fail(mine, "%s", words)),
                      VF_ERROR_IO, "the disk is nearly full");
    }
}

static void part_of_the_ranks_make_an_exchange_of_their_own(void **state)
{
    MPI_Comm half = MPI_COMM_NULL;
    vf_exchange *exchange = NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world->rank % 2, world->rank, &half);
    require_ok(vf_mpi_exchange_create(half, &exchange));
    MPI_Comm_free(&half);
    assert_int_equal(exchange->rank, world->rank / 2);
    assert_int_equal(exchange->size, (world->size + 1 - world->rank % 2) / 2);
    assert_true(exchange->node_rank == exchange->rank && exchange->node_size == exchange->size);
    bool direct = true;
    require_ok(exchange->use_gpu(exchange->state, -1, &direct));
    assert_false(direct);
    require_ok(vf_agree(exchange, VF_OK));
    vf_mpi_exchange_destroy(exchange);
}

static void bad_arguments_are_refused_on_every_rank(void **state)
{
    vf_exchange *exchange = NULL;
    require_error(vf_mpi_exchange_create(MPI_COMM_NULL, &exchange), VF_ERROR_INPUT, "NULL");
    require_error(vf_mpi_exchange_create(MPI_COMM_WORLD, world->rank == 0 ? NULL : &exchange),
                  VF_ERROR_INPUT, "result");
    assert_null(exchange);
    require_error(world->swap(world->state, &(vf_swap){.memory = VF_MEMORY_GPU}), VF_ERROR_INPUT,
                  "host memory");
    vf_mpi_exchange_destroy(NULL);
}

int main(void)
{
    const struct CMUnitTest exchange[] = {TEST(gather_keeps_rank_order),
                                          TEST(swap_delivers_what_transpose_announced),
                                          TEST(every_rank_hears_of_the_first_failure),
                                          TEST(part_of_the_ranks_make_an_exchange_of_their_own),
                                          TEST(bad_arguments_are_refused_on_every_rank)};
    vf_exchange *late = NULL;
    require_error(vf_mpi_exchange_create(MPI_COMM_WORLD, &late), VF_ERROR_INPUT, "MPI_Init");
    world = start_ranks();
    const int failures = cmocka_run_group_tests(exchange, NULL, NULL);
    require_ok(vf_mpi_exchange_create(MPI_COMM_WORLD, &late));
    end_ranks(world);
    vf_mpi_exchange_destroy(late);
    return failures > 0;
}
