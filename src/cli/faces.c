/* Tells whether a field looks periodic, from the two outermost layers at each end of each axis. */
#include "cli/faces.h"

#include "io/ranks.h"
#include "io/try.h"
#include "io/values.h"

enum {
    SAMPLES = 1 << 15,  /* most sites of a face that are looked at */
    SHORTEST_AXIS = 8,  /* below this, the layers are too close to be told apart */
    LEAST_EVIDENCE = 8, /* sites at which unrelated faces would be expected to differ */
    LAYERS = 4,
    ALL_FLUID = 0xf0
};

/* The bits of a sample: a droplet in each of these layers, and then fluid in each. */
enum { FIRST, SECOND, NEXT_TO_LAST, LAST };

typedef struct {
    const int64_t *size;
    double threshold;
    bool below;
    int64_t stride[3];
    /* Each bit is set by one rank, so a sum of the words collects them. */
    union {
        uint8_t samples[3][SAMPLES];
        int64_t words[3 * SAMPLES / 8];
    };
} face_survey;

static int64_t layer_place(int layer, int64_t length)
{
    return layer <= SECOND ? layer : length - LAYERS + layer;
}

static void sample(face_survey *survey, const cli_block *block, int64_t site, int axis, int layer,
                   int64_t on_face)
{
    if (on_face % survey->stride[axis] != 0 || (block->fluid && !block->fluid[site]))
        return;
    double value = 0;
    vf_widen(block->type, block->values, site, 1, &value);
    const bool droplet = survey->below ? value < survey->threshold : value > survey->threshold;
    survey->samples[axis][on_face / survey->stride[axis]] |= (1 << LAYERS | droplet) << layer;
}

static vf_status sample_block(void *state, const cli_block *block)
{
    face_survey *survey = state;
    const int64_t *size = survey->size, width = block->width;
    for (int64_t i = 0; i < block->rows; i++) {
        const int64_t row = block->first_row + i, place[3] = {0, row % size[1], row / size[1]};
        for (int layer = 0; layer < LAYERS; layer++) {
            if (width >= SHORTEST_AXIS)
                sample(survey, block, i * width + layer_place(layer, width), 0, layer, row);
            for (int axis = 1; axis < 3; axis++) {
                if (size[axis] < SHORTEST_AXIS || place[axis] != layer_place(layer, size[axis]))
                    continue;
                for (int64_t x = 0; x < width; x++)
                    sample(survey, block, i * width + x, axis, layer, place[3 - axis] * width + x);
            }
        }
    }
    return VF_OK;
}

/* The faces must differ about as little as neighbouring layers do, and far less than by chance. */
static bool line_up(const uint8_t *samples)
{
    double sites = 0, first = 0, last = 0, across = 0, inside = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const int bits = samples[i];
        if ((bits & ALL_FLUID) != ALL_FLUID)
            continue;
        sites++;
        first += bits >> FIRST & 1;
        last += bits >> LAST & 1;
        across += (bits >> FIRST ^ bits >> LAST) & 1;
        inside +=
            ((bits >> FIRST ^ bits >> SECOND) & 1) + ((bits >> LAST ^ bits >> NEXT_TO_LAST) & 1);
    }
    const double by_chance = sites > 0 ? first + last - 2 * first * last / sites : 0;
    return by_chance >= LEAST_EVIDENCE && across <= inside + 2 && across <= by_chance / 2;
}

vf_status cli_compare_faces(cli_field *field, double threshold, bool below, bool lined_up[3])
{
    face_survey survey = {.size = field->series.size, .threshold = threshold, .below = below};
    for (int axis = 0; axis < 3; axis++) /* odd, so that it is not in step with the rows */
        survey.stride[axis] = ((cli_field_sites(field) / survey.size[axis] - 1) / SAMPLES + 1) | 1;
    TRY(vf_agree(field->exchange,
                 cli_field_scan(field, CLI_READ_VALUES | CLI_READ_FLUID, sample_block, &survey)));
    TRY(vf_sum_over_ranks(field->exchange, survey.words, 3 * SAMPLES / 8, NULL));
    for (int axis = 0; axis < 3; axis++)
        lined_up[axis] = line_up(survey.samples[axis]);
    return VF_OK;
}
