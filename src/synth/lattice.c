/* Fits the lattice of a synthetic foam into its box. */
#include "synth.h"

#define MOST_SPACING_ERROR 0.4
#define DRIFT_SPEED 0.06

/* Lengths are in mean spacings. A squeeze moves its corners `margin` past the tie, and is used if
 * that tie is at most `longest_tie`. Whatever the blocks do, all centres may then err by
 * `tolerance` in the worst directions without changing a link. It falls by `loss` for each unit by
 * which the cells are stretched beyond `free_stretch`. */
typedef struct {
    double cell[3];
    int block_cells[3];
    double margin, longest_tie, tolerance;
    double free_stretch, most_stretch, loss;
    int squeeze_count;
    int corners[VF_MOST_SQUEEZES][3][3]; /* 1, 2 and 3; corner 0 is the block's origin */
} pattern;

static const pattern hexagonal = {
    .cell = {1.0745699318, 1.8612097182},
    .block_cells = {3, 2, 1},
    .margin = 0.08,
    .longest_tie = 0.2,
    .tolerance = 0.07,
    .most_stretch = 1.33,
    .squeeze_count = 3,
    .corners = {{{2, 0}, {1, 1}, {1, -1}}, {{1, 1}, {2, 0}, {-1, 1}}, {{1, -1}, {2, 0}, {-1, -1}}},
};

static const pattern body_centred = {
    .cell = {1.2599210499, 1.2599210499, 1.2599210499},
    .block_cells = {2, 2, 2},
    .margin = 0.045,
    .longest_tie = 0.135,
    .tolerance = 0.0425,
    .free_stretch = 1.04,
    .most_stretch = 1.15,
    .loss = 0.2,
    .squeeze_count = 6,
    .corners = {{{2, 0, 0}, {1, 1, 1}, {1, -1, -1}},
                {{2, 0, 0}, {1, 1, -1}, {1, -1, 1}},
                {{0, 2, 0}, {1, 1, 1}, {-1, 1, -1}},
                {{0, 2, 0}, {1, 1, -1}, {-1, 1, 1}},
                {{0, 0, 2}, {1, 1, 1}, {-1, -1, 1}},
                {{0, 0, 2}, {1, -1, 1}, {-1, 1, 1}}},
};

/* What a number of cells along each axis makes of the pattern. */
typedef struct {
    int64_t cells[3];
    double spacing; /* the mean */
    double wobble;  /* in sites; negative if the links would not be certain */
} fit;

static fit try_cells(const vf_foam_config *config, const pattern *shape, const int64_t cells[3])
{
    fit tried = {.cells = {cells[0], cells[1], cells[2]}, .wobble = -1};
    double least = INFINITY, most = 0, volume = 1;
    for (int a = 0; a < config->dim; a++) {
        if (cells[a] < 1)
            return tried;
        const double spacing = (double)config->size[a] / (double)cells[a] / shape->cell[a];
        least = fmin(least, spacing);
        most = fmax(most, spacing);
        volume *= spacing;
    }
    tried.spacing = config->dim == 2 ? sqrt(volume) : cbrt(volume);
    const double stretch = most / least;
    const double tolerance =
        shape->tolerance - shape->loss * fmax(stretch - shape->free_stretch, 0);
    if (stretch <= shape->most_stretch && tried.spacing >= 0.98 * VF_LEAST_SPACING)
        tried.wobble = tolerance * tried.spacing - VF_FOAM_BLUR;
    return tried;
}

/* Of the safe fits, the one whose spacing is nearest to the wish. The shortest axis has the fewest
 * choices, so the others are scaled to follow it, and in the last round not scaled at all. */
static fit best_fit(const vf_foam_config *config, const pattern *shape)
{
    enum { CHOICES = 4 };
    double ideal[3] = {0}, fewest = INFINITY, least_error = MOST_SPACING_ERROR * config->spacing;
    for (int a = 0; a < config->dim; a++) {
        ideal[a] = (double)config->size[a] / (config->spacing * shape->cell[a]);
        fewest = fmin(fewest, ideal[a]);
    }
    fit best = {.wobble = -1};
    for (int more = -CHOICES; more <= CHOICES; more++)
        for (int rounded_up = 0; rounded_up < 1 << config->dim; rounded_up++) {
            const double scale = more == CHOICES ? 1 : (floor(fewest) + more) / fewest;
            int64_t cells[3] = {1, 1, 1};
            for (int a = 0; a < config->dim; a++)
                cells[a] = (int64_t)floor(ideal[a] * scale) + (rounded_up >> a & 1);
            const fit tried = try_cells(config, shape, cells);
            const double error = fabs(tried.spacing - config->spacing);
            if (tried.wobble >= 0 && error < least_error) {
                best = tried;
                least_error = error;
            }
        }
    return best;
}

static vf_squeeze squeeze_of(const vf_lattice *lattice, const int corners[3][3])
{
    vf_squeeze squeeze = {0};
    memcpy(squeeze.corner[1], corners, 3 * sizeof *corners);
    for (int c = 0; c < 4; c++) {
        double outward[3];
        for (int a = 0; a < 3; a++)
            outward[a] = (squeeze.corner[c][a] - squeeze.corner[c ^ 1][a]) * lattice->half_cell[a];
        const double diagonal = (c < 2 ? 1 : -1) * vf_length3(outward);
        for (int a = 0; a < 3; a++)
            squeeze.direction[c][a] = outward[a] / diagonal;
        squeeze.tie -= diagonal / 8;
    }
    return squeeze;
}

void vf_plan_drift(const vf_foam_config *config, double speed, double start[3], double velocity[3])
{
    const uint64_t key = vf_subkey(vf_scramble(config->seed), VF_KEY_DRIFT);
    double heading[3] = {0};
    for (int a = 0; a < config->dim; a++) {
        const double random = vf_random_signed(key, a);
        heading[a] = random + copysign(0.5, random);
        start[a] = vf_random_unit(key, 3 + a) * (double)config->size[a];
    }
    for (int a = 0; a < config->dim; a++)
        velocity[a] = speed * heading[a] / vf_length3(heading);
}

vf_status vf_plan_lattice(const vf_foam_config *config, vf_lattice *lattice)
{
    if (config->move != 0)
        return vf_fail(VF_ERROR_INPUT, "a move needs a flow: drift, shear, wave, rotate or vortex");
    const pattern *shape = config->dim == 2 ? &hexagonal : &body_centred;
    const fit chosen = best_fit(config, shape);
    if (chosen.wobble < 0)
        return vf_fail(VF_ERROR_INPUT,
                       "no foam of spacing %g fits this box; use a larger size, or equal sides",
                       config->spacing);
    *lattice = (vf_lattice){.dim = config->dim,
                            .wobble = chosen.wobble,
                            .margin = shape->margin * chosen.spacing,
                            .key = vf_scramble(config->seed)};
    for (int a = 0; a < 3; a++) {
        const bool used = a < config->dim;
        lattice->size[a] = used ? config->size[a] : 1;
        lattice->cells[a] = chosen.cells[a];
        lattice->blocks[a] = chosen.cells[a] / shape->block_cells[a];
        lattice->block_nodes[a] = 2 * shape->block_cells[a];
        lattice->half_cell[a] = used ? (double)config->size[a] / (2 * (double)chosen.cells[a]) : 0;
    }
    for (int s = 0; s < shape->squeeze_count; s++) {
        const vf_squeeze squeeze = squeeze_of(lattice, shape->corners[s]);
        if (squeeze.tie <= shape->longest_tie * chosen.spacing)
            lattice->squeezes[lattice->squeeze_count++] = squeeze;
    }
    vf_plan_drift(config, DRIFT_SPEED * chosen.spacing, lattice->start, lattice->velocity);
    return VF_OK;
}
