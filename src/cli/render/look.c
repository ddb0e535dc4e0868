/* Turns the keys of [look], and what the values of the field suggest, into a renderer's config. */
#include "cli/render/look.h"

#include "cli/messages.h"
#include "io/decimal.h"
#include "io/try.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAP_COLOURS = 9, BLUE = 0x5b9fd8, SAND = 0xe6d5b0, GLASS = 0x6f9fc8 };

/* A small volume is magnified, and would show its facets and the steps of its rays. */
enum { FEW_SITES = 64, STEPS_ACROSS = 256 };

/* The most that leaves a film of one site between two droplets, for each way of sampling. */
static const double gentle_blur[] = {[VF_TRILINEAR] = 0.7, [VF_TRICUBIC] = 0.55};

/* Each rises or falls evenly in lightness. The last two follow the maps of van der Walt and Smith.
 */
static const struct {
    const char *name;
    int count;
    uint32_t rgb[MAP_COLOURS];
} maps[] = {
    {"blues", 3, {0xffffff, 0x9cc7e8, 0x1f64a8}},
    {"sand", 2, {0xffffff, SAND}},
    {"greys", 2, {0x000000, 0xffffff}},
    {"grays", 2, {0x000000, 0xffffff}},
    {"viridis",
     9,
     {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}},
    {"magma",
     9,
     {0x000004, 0x1d1147, 0x51127c, 0x832681, 0xb73779, 0xe75263, 0xfc8961, 0xfec488, 0xfcfdbf}},
};

static vf_status read_within(const cli_arguments *arguments, const char *name, double least,
                             double most, double *value)
{
    TRY(cli_real(arguments, name, value));
    if (*value < least || *value > most)
        return vf_fail(VF_ERROR_INPUT, "--%s takes %g to %g, not %g", name, least, most, *value);
    return VF_OK;
}

static vf_status read_cut(const cli_arguments *arguments, vf_render_config *config)
{
    const char *text = cli_text(arguments, "cut"), *rest = text;
    double parts[6];
    if (!text)
        return VF_OK;
    const int count = render_take_numbers(&rest, ":,", 2 * config->dim, parts);
    bool valid = count == 2 * config->dim && !*rest;
    for (int axis = 0; valid && axis < config->dim; axis++) {
        const double from = parts[2 * axis], to = parts[2 * axis + 1];
        const double length = config->high[axis] - config->low[axis];
        valid = from >= 0 && from < to && to <= 1;
        config->cut_low[axis] = config->low[axis] + from * length;
        config->cut_high[axis] = config->low[axis] + to * length;
    }
    return valid
               ? VF_OK
               : vf_fail(VF_ERROR_INPUT,
                         "--cut takes a rising range within 0:1 for each axis, as in %s, not '%s'",
                         config->dim == 3 ? "0:1,0:1,0:0.5" : "0:1,0:0.5", text);
}

static vf_status read_quality(const cli_arguments *arguments, render_look *look)
{
    enum { FULL, PLAIN, NONE };
    vf_render_config *config = &look->config;
    const int64_t sites = vf_most(vf_most(config->size[0], config->size[1]), config->size[2]);
    int sampling = config->dim == 2 || sites <= FEW_SITES ? VF_TRICUBIC : VF_TRILINEAR,
        shading = FULL;
    int64_t antialias = 0;
    config->step = fmin(fmax((double)sites / STEPS_ACROSS, 0.4), 1);
    config->background = look->background;
    render_unpack_colour(0xffffff, look->background);
    TRY(render_read_colour(arguments, "background", look->background));
    TRY(cli_choice(arguments, "sampling", &sampling));
    TRY(cli_choice(arguments, "shading", &shading));
    TRY(cli_integer(arguments, "antialias", 1, VF_RENDER_MAX_ANTIALIAS, &antialias));
    TRY(read_within(arguments, "step", 0.05, 4, &config->step));
    config->sampling = (vf_sampling)sampling;
    config->antialias = (int)antialias;
    config->no_shadow = shading != FULL;
    config->unlit = shading == NONE;
    return read_cut(arguments, config);
}

static vf_status read_levels(const cli_arguments *arguments, const render_levels *found,
                             vf_render_config *config)
{
    const char *range = cli_text(arguments, "range"), *rest = range;
    memcpy(config->range, found->range, sizeof config->range);
    if (range && (render_take_numbers(&rest, ":,", 2, config->range) != 2 || *rest ||
                  config->range[0] >= config->range[1]))
        return vf_fail(VF_ERROR_INPUT, "--range takes LOW:HIGH, not '%s'", range);
    config->below = cli_given(arguments, "below");
    config->threshold = found->threshold;
    if (found->thin && config->dim == 3 && !cli_given(arguments, "sampling"))
        config->sampling = VF_TRILINEAR;
    config->smooth = found->sharp && !found->thin ? gentle_blur[config->sampling] : 0;
    return read_within(arguments, "smooth", 0, VF_RENDER_MAX_SMOOTH, &config->smooth);
}

/* A map runs from the background's end of the range to the droplets'. */
static vf_status read_colours(const cli_arguments *arguments, const char *otherwise,
                              render_look *look)
{
    const vf_render_config *config = &look->config;
    const char *name = cli_given(arguments, "colours") ? cli_text(arguments, "colours") : otherwise;
    size_t map = 0;
    while (map < sizeof maps / sizeof *maps && strcasecmp(name, maps[map].name) != 0)
        map++;
    if (map == sizeof maps / sizeof *maps) {
        const vf_status status =
            render_read_list(arguments, "colours", RENDER_COLOUR, &look->colours);
        return status == VF_OK
                   ? VF_OK
                   : vf_fail(status, "%s; the maps are blues, sand, greys, viridis and magma",
                             vf_error_message());
    }
    const int count = maps[map].count;
    look->colours = (render_list){calloc((size_t)count, sizeof(render_knot)), count};
    if (!look->colours.knots)
        return vf_out_of_memory();
    for (int i = 0; i < count; i++) {
        const double part = i / (count - 1.0);
        float rgb[3];
        render_unpack_colour(maps[map].rgb[config->below ? count - 1 - i : i], rgb);
        look->colours.knots[i] = (render_knot){
            (1 - part) * config->range[0] + part * config->range[1], {rgb[0], rgb[1], rgb[2]}};
    }
    return VF_OK;
}

/* With none given, the background's fifth of the range is clear, and the rest grows denser, until
 * an eighth of the box is nearly opaque. */
static vf_status read_opacity(const cli_arguments *arguments, render_look *look)
{
    const vf_render_config *config = &look->config;
    TRY(render_read_list(arguments, "opacity", RENDER_NUMBER, &look->opacity));
    for (int i = 0; i < look->opacity.count; i++)
        if (look->opacity.knots[i].value[0] < 0 || look->opacity.knots[i].value[0] > 1)
            return vf_fail(VF_ERROR_INPUT, "--opacity takes 0 to 1, not %g",
                           look->opacity.knots[i].value[0]);
    if (look->opacity.count)
        return VF_OK;
    static const double ramp[][2] = {{0.2, 0}, {0.6, 0.25}, {1, 1}};
    const int count = sizeof ramp / sizeof *ramp;
    const double sites = cbrt((double)config->size[0] * config->size[1] * config->size[2]);
    look->opacity = (render_list){calloc(count, sizeof(render_knot)), count};
    if (!look->opacity.knots)
        return vf_out_of_memory();
    for (int i = 0; i < count; i++) {
        const double *step = ramp[config->below ? count - 1 - i : i];
        const double part = config->below ? 1 - step[0] : step[0];
        look->opacity.knots[i] =
            (render_knot){(1 - part) * config->range[0] + part * config->range[1],
                          {-expm1(-24 * step[1] / sites)}};
    }
    return VF_OK;
}

/* The stops are the knots of both lists. */
static vf_status merge_stops(render_look *look)
{
    const render_list *colours = &look->colours, *opacity = &look->opacity;
    vf_render_config *config = &look->config;
    config->stops = look->stops = calloc((size_t)colours->count + opacity->count, sizeof(vf_stop));
    if (!look->stops)
        return vf_out_of_memory();
    const int colour_count = colours->count > 1 ? colours->count : 0;
    const int opacity_count = opacity->count > 1 ? opacity->count : 0;
    for (int c = 0, o = 0; c < colour_count || o < opacity_count || config->stop_count == 0;) {
        const double colour_at = c < colour_count ? colours->knots[c].at : INFINITY;
        const double opacity_at = o < opacity_count ? opacity->knots[o].at : INFINITY;
        const double at = fmin(colour_at, opacity_at);
        vf_stop *stop = &look->stops[config->stop_count++];
        stop->value = isfinite(at) ? at : config->range[0];
        stop->opacity = (float)render_linear(opacity, 0, stop->value);
        for (int component = 0; component < 3; component++)
            stop->colour[component] = (float)render_linear(colours, component, stop->value);
        c += colour_at == at;
        o += opacity_at == at;
    }
    return VF_OK;
}

/* Droplets round a run are glass, so clear that a ray through all of them keeps half its light. */
static vf_status choose_surface(const cli_arguments *arguments, bool fog, int64_t droplets,
                                vf_render_config *config)
{
    double opacity = fog ? 0 : droplets ? fmin(0.3 / cbrt((double)droplets), 0.15) : 1;
    TRY(read_within(arguments, "surface", 0, 1, &opacity));
    config->surface_opacity = (float)opacity;
    render_unpack_colour(!droplets ? BLUE : opacity < 1 ? GLASS : SAND, config->surface_colour);
    return render_read_colour(arguments, "surface-colour", config->surface_colour);
}

/* Under a run, a flat picture should show where the droplets end. */
static void close_in_on_threshold(vf_render_config *config)
{
    const double reach =
        0.7 * fmin(config->threshold - config->range[0], config->range[1] - config->threshold);
    if (reach > (config->range[1] - config->range[0]) / 20) {
        config->range[0] = config->threshold - reach;
        config->range[1] = config->threshold + reach;
    }
}

/* Values far beyond a surface, such as those that fill a wall, would leave it too few codes. */
static void keep_near_threshold(vf_render_config *config)
{
    enum { MOST_LOPSIDED = 64 };
    double *range = config->range;
    const double reach =
        MOST_LOPSIDED * fmin(config->threshold - range[0], range[1] - config->threshold);
    if (reach > 0) {
        range[0] = fmax(range[0], config->threshold - reach);
        range[1] = fmin(range[1], config->threshold + reach);
    }
}

/* A blur of a sharp edge would swell the side whose values are farther from the threshold, as in a
 * mask with a threshold of 0. In this range the codes of both sides run out equally far from it. */
static void balance_round_threshold(vf_render_config *config)
{
    double *range = config->range;
    const double span = range[1] - range[0];
    const double hair = fmax(1e-9 * span, 1e-12 * fabs(config->threshold));
    if (config->threshold == range[config->below])
        config->threshold += config->below ? -hair : hair;
    const double nearer = fmin(config->threshold - range[0], range[1] - config->threshold);
    if (nearer > 0 && nearer < span / 3) {
        range[0] = config->threshold - nearer / 4;
        range[1] = config->threshold + nearer / 4;
    }
}

static vf_status choose_field_look(const cli_arguments *arguments, const render_levels *levels,
                                   int64_t droplets, render_look *look)
{
    vf_render_config *config = &look->config;
    const bool flat = config->dim == 2;
    const bool fog = cli_first_given(arguments, CLI_NAMES("colours", "opacity")) != NULL;
    TRY(read_levels(arguments, levels, config));
    const bool by_threshold = !fog && !cli_given(arguments, "range");
    if (by_threshold && !flat && levels->sharp && config->smooth > 0)
        balance_round_threshold(config);
    if (by_threshold && !flat)
        keep_near_threshold(config);
    if (by_threshold && flat && droplets)
        close_in_on_threshold(config);
    if (!flat)
        TRY(choose_surface(arguments, fog, droplets, config));
    if (!flat && !fog && config->surface_opacity > 0)
        return VF_OK;
    TRY(read_colours(arguments, !flat ? "viridis" : droplets ? "sand" : "blues", look));
    TRY(read_opacity(arguments, look));
    return merge_stops(look);
}

vf_status render_choose_look(const cli_arguments *arguments, render_data *data,
                             const int64_t frames[2], int64_t droplets, render_look *look)
{
    const vf_render_config *config = &look->config;
    TRY(read_quality(arguments, look));
    if (!data->has_field)
        return VF_OK;
    const char *given = cli_text(arguments, "threshold");
    double threshold = NAN;
    if (given && strcasecmp(given, "auto") != 0)
        TRY(cli_real(arguments, "threshold", &threshold));
    render_levels levels;
    TRY(render_find_levels(data, frames, threshold, &levels));
    TRY(choose_field_look(arguments, &levels, droplets, look));
    if (config->surface_opacity > 0 && (threshold < levels.range[0] || threshold > levels.range[1]))
        cli_say(data->field.exchange, "the threshold is outside the field's range, %.9g to %.9g",
                levels.range[0], levels.range[1]);
    if (config->surface_opacity > 0 && isnan(threshold))
        cli_say(data->field.exchange, "threshold %s (the range is %.9g to %.9g)",
                VF_REAL_TEXT(levels.threshold), levels.range[0], levels.range[1]);
    return VF_OK;
}

void render_look_close(render_look *look)
{
    free(look->colours.knots);
    free(look->opacity.knots);
    free(look->stops);
}
