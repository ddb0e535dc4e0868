/* Checks a renderer's config, and fills in its defaults. */
#include "renderer.h"

#include <inttypes.h>

#define REFUSE(...) vf_fail(VF_ERROR_INPUT, __VA_ARGS__)

enum {
    MOST_FLAT_SIDE = 1 << 20, /* floats still tell the parts of a site apart */
    UNITS_WITHOUT_SITES = 256,
    MOST_ANISOTROPY = 1000
};

static vf_status check_sites(vf_renderer *renderer)
{
    vf_render_config *config = &renderer->config;
    const int most = config->dim == 3 ? VF_RENDER_MAX_SIDE : MOST_FLAT_SIDE;
    if (config->dim != 2 && config->dim != 3)
        return REFUSE("a picture is of 2 or 3 dimensions, not %d", config->dim);
    if (config->dim == 2)
        config->size[2] = config->size[0] > 0;
    if (!config->size[0] && !config->size[1] && !config->size[2])
        return VF_OK;
    for (int axis = 0; axis < config->dim; axis++)
        if (config->size[axis] < 1 || config->size[axis] > most)
            return REFUSE("the field has %" PRId64 " sites along %c, but 1 to %d can be drawn",
                          config->size[axis], 'x' + axis, most);
    renderer->rows = config->size[1] * config->size[2];
    return VF_OK;
}

static vf_status measure_box(vf_renderer *renderer)
{
    vf_render_config *config = &renderer->config;
    bool given = false;
    for (int axis = 0; axis < config->dim; axis++)
        given |= config->low[axis] != 0 || config->high[axis] != 0;
    double least = INFINITY, most = 0;
    for (int axis = 0; axis < config->dim; axis++) {
        if (!given) {
            config->low[axis] = -0.5;
            config->high[axis] = (double)config->size[axis] - 0.5;
        }
        const double length = config->high[axis] - config->low[axis];
        if (!(length > 1e-300 && length < 1e300))
            return REFUSE("the box has no finite, positive length along %c", 'x' + axis);
        const double spacing =
            length / (renderer->rows ? (double)config->size[axis] : UNITS_WITHOUT_SITES);
        least = fmin(least, spacing);
        most = fmax(most, spacing);
    }
    if (renderer->rows && most > MOST_ANISOTROPY * least)
        return REFUSE("spacings of %g and %g are too unequal to draw; the limit is %d to 1", most,
                      least, MOST_ANISOTROPY);
    renderer->unit = renderer->rows ? least : most;
    for (int axis = 0; axis < config->dim; axis++)
        renderer->extent[axis] = (config->high[axis] - config->low[axis]) / renderer->unit;
    return VF_OK;
}

static vf_status place_medium(vf_renderer *renderer)
{
    const vf_render_config *config = &renderer->config;
    float low[3] = {0}, high[3] = {0}, density[3] = {0};
    for (int axis = 0; axis < config->dim; axis++) {
        double from = config->cut_low[axis], to = config->cut_high[axis];
        const bool cut = from != to;
        if (cut && !(from < to && from < config->high[axis] && to > config->low[axis]))
            return REFUSE("the cut leaves nothing of the box along %c", 'x' + axis);
        from = cut ? fmax(from, config->low[axis]) : config->low[axis];
        to = cut ? fmin(to, config->high[axis]) : config->high[axis];
        low[axis] = (float)((from - config->low[axis]) / renderer->unit);
        high[axis] = (float)((to - config->low[axis]) / renderer->unit);
        density[axis] = (float)((double)config->size[axis] / renderer->extent[axis]);
    }
    vf_medium *medium = &renderer->picture.medium;
    medium->low = vec(low[0], low[1], low[2]);
    medium->high = vec(high[0], high[1], high[2]);
    medium->sites_per_unit = vec(density[0], density[1], density[2]);
    return VF_OK;
}

static void widen(double range[2], double value)
{
    range[0] = fmin(range[0], value);
    range[1] = fmax(range[1], value);
}

static bool is_opacity(float value)
{
    return value >= 0 && value <= 1;
}

static vf_status check_stops(vf_render_config *config)
{
    if (config->stop_count < 0 || (config->stop_count > 0 && !config->stops))
        return REFUSE("the transfer function lacks its %d stops", config->stop_count);
    for (int i = 0; i < config->stop_count; i++) {
        const vf_stop *stop = &config->stops[i];
        if (!isfinite(stop->value) || (i > 0 && stop->value < stop[-1].value))
            return REFUSE("the values of a transfer function must rise, unlike its %g",
                          stop->value);
        if (!vf_is_colour(stop->colour) || !is_opacity(stop->opacity))
            return REFUSE("the colour and opacity at %g must be from 0 to 1", stop->value);
        widen(config->range, stop->value);
    }
    return VF_OK;
}

static vf_status check_values(vf_renderer *renderer)
{
    static const float blue[3] = {0.36F, 0.62F, 0.84F};
    vf_render_config *config = &renderer->config;
    double *range = config->range;
    if (!(range[0] < range[1]))
        return REFUSE("the range of values must rise, unlike %g to %g", range[0], range[1]);
    if (config->stop_count == 0 && config->surface_opacity == 0) {
        config->threshold = range[0] / 2 + range[1] / 2;
        config->surface_opacity = 1;
        memcpy(config->surface_colour, blue, sizeof blue);
    }
    if (!vf_is_colour(config->surface_colour) || !is_opacity(config->surface_opacity) ||
        !isfinite(config->threshold))
        return REFUSE("the surface needs a finite threshold, and a colour and opacity from 0 to 1");
    if (config->surface_opacity > 0)
        widen(range, config->threshold);
    const vf_status status = check_stops(config);
    if (status != VF_OK)
        return status;
    if (!isnormal(VF_CODE_SPAN / (range[1] - range[0])))
        return REFUSE("values from %g to %g cannot be scaled", range[0], range[1]);

    vf_medium *medium = &renderer->picture.medium;
    medium->surface_opacity = config->surface_opacity;
    medium->surface_colour = vf_linear_colour(config->surface_colour);
    /* A site that equals the threshold is outside, as it is for the tracker. */
    if (config->surface_opacity > 0)
        medium->level = (float)round(vf_code_of(config, config->threshold)) + 0.5F;
    return place_medium(renderer);
}

static vf_status check_quality(vf_renderer *renderer)
{
    static const float white[3] = {1, 1, 1};
    vf_render_config *config = &renderer->config;
    vf_picture *picture = &renderer->picture;
    const float *background = config->background ? config->background : white;
    config->step = config->step == 0 ? 1 : config->step;
    config->antialias = config->antialias == 0 ? 2 : config->antialias;
    if (!(config->step >= 0.05 && config->step <= 4))
        return REFUSE("the step must be from 0.05 to 4 sites, not %g", config->step);
    if (!(config->smooth >= 0 && config->smooth <= VF_RENDER_MAX_SMOOTH))
        return REFUSE("smooth must be from 0 to %d sites, not %g", VF_RENDER_MAX_SMOOTH,
                      config->smooth);
    if (config->antialias < 1 || config->antialias > VF_RENDER_MAX_ANTIALIAS)
        return REFUSE("antialias must be from 1 to %d, not %d", VF_RENDER_MAX_ANTIALIAS,
                      config->antialias);
    if (config->sampling != VF_TRILINEAR && config->sampling != VF_TRICUBIC)
        return REFUSE("sampling %d is neither trilinear nor tricubic", (int)config->sampling);
    if (!vf_is_colour(background))
        return REFUSE("the colour of the background must be from 0 to 1");
    picture->background = vf_linear_colour(background);
    picture->step = (float)config->step;
    picture->faint = config->no_early_end ? 0 : 1.0F / 256;
    picture->unlit = config->unlit;
    picture->medium.sampler.cubic = config->sampling == VF_TRICUBIC;
    return VF_OK;
}

vf_status vf_configure_renderer(vf_renderer *renderer, const vf_render_config *config)
{
    renderer->config = *config;
    vf_status status = check_sites(renderer);
    if (status == VF_OK)
        status = measure_box(renderer);
    if (status == VF_OK)
        status = check_quality(renderer);
    if (status == VF_OK && renderer->rows)
        status = check_values(renderer);
    renderer->config.stops = NULL;
    renderer->config.background = NULL;
    return status;
}
