/* The tables that turn codes into light, and light into the bytes of a picture. */
#include "renderer.h"

#include <stdlib.h>

/* The densest bin counts this much, so that the sum of all fits an int. */
#define DENSEST 5e5
#define MOST_OPACITY 0.99999

bool vf_is_colour(const float colour[3])
{
    bool valid = true;
    for (int c = 0; c < 3; c++)
        valid &= colour[c] >= 0 && colour[c] <= 1;
    return valid;
}

static float linear(float srgb)
{
    return srgb <= 0.04045F ? srgb / 12.92F : powf((srgb + 0.055F) / 1.055F, 2.4F);
}

vf_vec vf_linear_colour(const float colour[3])
{
    return vec(linear(colour[0]), linear(colour[1]), linear(colour[2]));
}

double vf_code_of(const vf_render_config *config, double value)
{
    const double *range = config->range;
    const double part =
        (config->below ? range[1] - value : value - range[0]) / (range[1] - range[0]);
    return VF_CODE_LOW + part * VF_CODE_SPAN;
}

typedef struct {
    const vf_render_config *config;
    const vf_stop *stops;
    int count;
} transfer;

static vf_stop evaluate(const transfer *function, double bin)
{
    const double *range = function->config->range;
    const double rise = (bin * VF_BIN_CODES - VF_CODE_LOW) / VF_CODE_SPAN * (range[1] - range[0]);
    const double value = function->config->below ? range[1] - rise : range[0] + rise;
    int low = 0, high = function->count - 1;
    if (value <= function->stops[low].value || value >= function->stops[high].value)
        return function->stops[value <= function->stops[low].value ? low : high];
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        *(function->stops[middle].value <= value ? &low : &high) = middle;
    }
    vf_stop mixed = function->stops[low];
    const vf_stop *next = &function->stops[high];
    const float part = (float)((value - mixed.value) / (next->value - mixed.value));
    for (int c = 0; c < 3; c++)
        mixed.colour[c] += part * (next->colour[c] - mixed.colour[c]);
    mixed.opacity += part * (next->opacity - mixed.opacity);
    return mixed;
}

/* A bin that is clear at either end is clear, or a background at a stop would be a haze. */
static double extinction(const transfer *function, int bin)
{
    if (evaluate(function, bin - 0.5).opacity == 0 || evaluate(function, bin + 0.5).opacity == 0)
        return 0;
    return -log1p(-fmin(evaluate(function, bin).opacity, MOST_OPACITY));
}

/* Returns the extinction that one count of density stands for, or 0 if all is clear. */
static float sum_fog(const transfer *function, vf_fog_sum *sums)
{
    double most = 0;
    for (int bin = 0; bin < VF_BINS; bin++)
        most = fmax(most, extinction(function, bin));
    sums[0] = (vf_fog_sum){0};
    for (int bin = 0; bin < VF_BINS && most > 0; bin++) {
        const float density = (float)round(extinction(function, bin) / most * DENSEST);
        const vf_stop stop = evaluate(function, bin);
        sums[bin + 1].density = sums[bin].density + (uint32_t)density;
        for (int c = 0; c < 3; c++)
            sums[bin + 1].glow[c] =
                sums[bin].glow[c] + (uint32_t)lroundf(density * linear(stop.colour[c]));
    }
    return (float)(most / DENSEST);
}

static void *upload(vf_device *device, vf_buffer *buffer, const void *table, size_t bytes)
{
    void *copy = vf_reserve_bytes(device, buffer, bytes);
    vf_transfer(device, copy, table, bytes);
    return copy;
}

static void load_transfer(vf_renderer *renderer, const transfer *function)
{
    vf_device *device = &renderer->context->device;
    vf_medium *medium = &renderer->picture.medium;
    vf_buffer *buffer = &renderer->buffers.transfer;
    const size_t bytes = (VF_BINS + 1) * sizeof(vf_fog_sum);
    void *table = aligned_alloc(_Alignof(vf_fog_sum), bytes);
    if (!table) {
        VF_DEVICE_FAIL(device, VF_ERROR_MEMORY, "too little memory for a transfer function");
    } else if (renderer->config.dim == 3) {
        medium->density_unit = sum_fog(function, table);
        medium->fog = medium->density_unit > 0 ? upload(device, buffer, table, bytes) : NULL;
    } else {
        for (int bin = 0; bin < VF_BINS; bin++) {
            const vf_stop stop = evaluate(function, bin);
            ((vf_vec *)table)[bin] = vf_linear_colour(stop.colour);
        }
        medium->colours = upload(device, buffer, table, VF_BINS * sizeof(vf_vec));
    }
    free(table);
}

void vf_load_colours(vf_renderer *renderer, const vf_stop *stops, int count)
{
    uint8_t tones[VF_TONES];
    for (int i = 0; i < VF_TONES; i++) {
        const double light = pow(i / (VF_TONES - 1.0), 2);
        const double srgb =
            light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
        tones[i] = (uint8_t)lround(255 * srgb);
    }
    renderer->picture.tones =
        upload(&renderer->context->device, &renderer->buffers.tones, tones, sizeof tones);

    const vf_render_config *config = &renderer->config;
    vf_stop plain[2];
    plain[config->below] = (vf_stop){config->range[config->below], {1, 1, 1}, 0};
    plain[!config->below] = (vf_stop){config->range[!config->below], {0.36F, 0.62F, 0.84F}, 0};
    if (renderer->rows)
        load_transfer(renderer,
                      count ? &(transfer){config, stops, count} : &(transfer){config, plain, 2});
}
