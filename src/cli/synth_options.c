/* The options by which synth and bench describe a foam or a cloud of points. */
#include "cli/synth_options.h"

#include "io/try.h"

#include <math.h>

static vf_status read_size(const cli_arguments *arguments, vf_foam_config *foam)
{
    if (!cli_given(arguments, "size"))
        return VF_OK;
    double size[3];
    TRY(cli_reals(arguments, "size", 'x', 3, size, &foam->dim));
    for (int a = 0; a < foam->dim; a++) {
        if (foam->dim < 2 || size[a] < 1 || size[a] > INT32_MAX || size[a] != floor(size[a]))
            return vf_fail(VF_ERROR_INPUT,
                           "--size takes 2 or 3 counts of sites, as in 512x256, not '%s'",
                           cli_text(arguments, "size"));
        foam->size[a] = (int64_t)size[a];
    }
    return VF_OK;
}

vf_status cli_read_synth_input(const cli_arguments *arguments, cli_synth_input *input)
{
    enum { FEWEST_POINTS = 10 };
    const bool points = input->cloud.count > 0;
    const char *const foreign[] = {points ? "size" : "points", points ? "spacing" : "distribution"};
    for (int i = 0; i < 2; i++)
        if (cli_given(arguments, foreign[i]))
            return vf_fail(VF_ERROR_INPUT, "--%s does not apply to %s", foreign[i],
                           points ? "points" : "a foam");
    int64_t seed = 0;
    int kind = VF_CLOUD_UNIFORM;
    TRY(read_size(arguments, &input->foam));
    TRY(cli_positive(arguments, "spacing", &input->foam.spacing));
    TRY(cli_integer(arguments, "points", FEWEST_POINTS, INT32_MAX, &input->cloud.count));
    TRY(cli_choice(arguments, "distribution", &kind));
    TRY(cli_integer(arguments, "seed", 0, INT64_MAX, &seed));
    input->cloud.kind = (vf_cloud_kind)kind;
    input->foam.seed = input->cloud.seed = (uint64_t)seed;
    return VF_OK;
}

void cli_synth_share(const cli_synth_input *input, const vf_exchange *exchange, int64_t *first,
                     int64_t *count)
{
    const vf_foam_config *foam = &input->foam;
    const bool points = input->cloud.count > 0;
    vf_even_slab(points ? input->cloud.count : foam->size[foam->dim - 1], exchange->rank,
                 exchange->size, first, count);
    if (!points && foam->dim == 3) {
        *first *= foam->size[1];
        *count *= foam->size[1];
    }
}
