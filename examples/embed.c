/* A toy simulation hands its field to voroflip after each step, and prints the events. Rows of
 * droplets slide past each other in a periodic box. */
#include <voroflip.h>

#include <math.h>
#include <stdio.h>

enum { SIZE = 96, PITCH = 24, STEPS = 8 };

static float density[SIZE][SIZE];

static void simulate(int step)
{
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) {
            const int slide = y / PITCH == 1 ? 2 * step + 15 : y / PITCH % 2 * PITCH / 2;
            const double dx = remainder(x + slide, PITCH), dy = y % PITCH - PITCH / 2.0;
            density[y][x] = (float)exp(-(dx * dx + dy * dy) / 64);
        }
}

static vf_status print_events(vf_tracker *tracker, int step)
{
    vf_table events;
    const vf_status status = vf_tracker_table(tracker, VF_TABLE_EVENTS, &events);
    if (status != VF_OK)
        return status;
    const uint8_t *kind = vf_table_column(&events, "kind");
    const double *x = vf_table_column(&events, "x"), *y = vf_table_column(&events, "y");
    for (int64_t row = 0; row < events.rows; row++)
        printf("frame %d: %s at (%g, %g)\n", step, vf_event_name(kind[row]), x[row], y[row]);
    return VF_OK;
}

int main(void)
{
    const vf_tracker_config config = {
        .dim = 2, .size = {SIZE, SIZE}, .periodic = {true, true}, .threshold = 0.5};
    vf_context *context = NULL;
    vf_tracker *tracker = NULL;
    vf_status status = vf_context_create(NULL, &context); /* a GPU if there is one */
    if (status == VF_OK)
        status = vf_tracker_create(context, &config, &tracker);

    for (int step = 0; step < STEPS && status == VF_OK; step++) {
        simulate(step);
        /* For a field on the GPU, add .memory = VF_MEMORY_GPU. */
        status = vf_tracker_step(tracker, &(vf_field){.data = density, .type = VF_FLOAT32}, NULL);
        if (status == VF_OK)
            status = print_events(tracker, step);
    }

    if (status != VF_OK)
        fprintf(stderr, "voroflip: %s\n", vf_error_message());
    vf_tracker_destroy(tracker);
    vf_context_destroy(context);
    return status != VF_OK;
}
