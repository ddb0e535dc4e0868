/* What was planted in a foam, as CSV. */
#include "cli/synth_lists.h"

#include "io/try.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_point(const double point[3], int dim, FILE *file)
{
    for (int a = 0; a < dim; a++)
        fprintf(file, ",%.17g", point[a]);
}

static vf_status print_swaps(const vf_foam *foam, int dim, int64_t frame, FILE *file)
{
    const int64_t count = vf_foam_counts(foam, frame).events;
    vf_foam_swap *swaps = calloc((size_t)count + 1, sizeof *swaps);
    if (!swaps)
        return vf_out_of_memory();
    vf_foam_swaps(foam, frame, swaps);
    for (const vf_foam_swap *swap = swaps; swap < swaps + count; swap++) {
        const double *const points[] = {swap->place, swap->lost[0], swap->lost[1], swap->gained[0],
                                        swap->gained[1]};
        fprintf(file, "%" PRId64, frame);
        for (size_t p = 0; p < sizeof points / sizeof *points; p++)
            print_point(points[p], dim, file);
        fprintf(file, "\n");
    }
    free(swaps);
    return VF_OK;
}

static vf_status print_centres(const vf_foam *foam, int dim, int64_t frame, FILE *file)
{
    const int64_t count = vf_foam_counts(foam, frame).droplets;
    double(*centres)[3] = calloc((size_t)count, sizeof *centres);
    if (!centres)
        return vf_out_of_memory();
    vf_foam_centres(foam, frame, centres);
    for (int64_t id = 0; id < count; id++) {
        fprintf(file, "%" PRId64 ",%" PRId64, frame, id);
        print_point(centres[id], dim, file);
        fprintf(file, "\n");
    }
    free(centres);
    return VF_OK;
}

static void print_header(int dim, synth_list list, FILE *file)
{
    static const char *const points[] = {"", "lost_a_", "lost_b_", "gained_a_", "gained_b_"};
    fputs(list == SYNTH_SWAPS ? "frame" : "frame,id", file);
    for (size_t p = 0; p < (list == SYNTH_SWAPS ? sizeof points / sizeof *points : 1); p++)
        for (int a = 0; a < dim; a++)
            fprintf(file, ",%s%c", points[p], "xyz"[a]);
    fprintf(file, "\n");
}

vf_status synth_write_list(const vf_foam *foam, int dim, int64_t frames, synth_list list,
                           const vf_output *output)
{
    FILE *file = fopen(output->temporary, "w");
    vf_status status = VF_OK;
    if (file) {
        print_header(dim, list, file);
        for (int64_t frame = 0; frame < frames && status == VF_OK && !ferror(file); frame++)
            status = (list == SYNTH_SWAPS ? print_swaps : print_centres)(foam, dim, frame, file);
        const bool failed = ferror(file);
        if (fclose(file) == 0 && !failed)
            return status;
    }
    return vf_fail(VF_ERROR_IO, "cannot write %s: %s", output->path, strerror(errno));
}

void synth_print_counts(const vf_foam *foam, vf_flow flow, int64_t frames)
{
    printf("frame,droplets,%s\n", flow == VF_FLOW_GENTLE ? "links,lost,gained" : "xy");
    for (int64_t frame = 0; frame < frames; frame++) {
        const vf_frame counts = vf_foam_counts(foam, frame);
        printf("%" PRId64 ",%" PRId64, frame, counts.droplets);
        if (flow == VF_FLOW_GENTLE)
            printf(",%" PRId64 ",%" PRId64 ",%" PRId64 "\n", counts.links, counts.lost,
                   counts.gained);
        else
            printf(",%.17g\n", vf_foam_shear(foam, frame));
    }
}
