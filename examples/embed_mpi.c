/* Each MPI rank hands voroflip its own slab of a field, row by row. */
#include <voroflip_mpi.h>

#include <inttypes.h>
#include <stdio.h>

enum { SIZE = 64 };

static vf_status analyse(vf_tracker *tracker, vf_frame *frame)
{
    int64_t first = 0, count = 0;
    vf_tracker_slab(tracker, &first, &count); /* or choose the slabs, with own_slab */
    for (int64_t y = first; y < first + count; y++) {
        float row[SIZE];
        for (int x = 0; x < SIZE; x++)
            row[x] = x % 8 < 5 && y % 8 < 5;
        /* If this fails, the step below says so on every rank. */
        vf_tracker_put(tracker, &(vf_field){.data = row, .first_row = y, .rows = 1});
    }
    return vf_tracker_step(tracker, NULL, frame);
}

int main(int argc, char **argv)
{
    const vf_tracker_config config = {
        .dim = 2, .size = {SIZE, SIZE}, .periodic = {true, true}, .threshold = 0.5};
    vf_exchange *exchange = NULL;
    vf_context *context = NULL;
    vf_tracker *tracker = NULL;
    vf_frame frame;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);

    vf_status status = vf_mpi_exchange_create(MPI_COMM_WORLD, &exchange);
    if (status == VF_OK)
        status = vf_context_create(&(vf_context_config){.exchange = exchange}, &context);
    if (status == VF_OK)
        status = vf_tracker_create(context, &config, &tracker);
    if (status == VF_OK)
        status = analyse(tracker, &frame);
    if (status != VF_OK)
        fprintf(stderr, "voroflip: %s\n", vf_error_message());
    else if (exchange->rank == 0)
        printf("%" PRId64 " droplets and %" PRId64 " links on %d ranks\n", frame.droplets,
               frame.links, exchange->size);

    vf_tracker_destroy(tracker);
    vf_context_destroy(context);
    vf_mpi_exchange_destroy(exchange);
    MPI_Finalize();
    return status != VF_OK;
}
