/* The field behind the slides, as small PNG images, and the histogram of its values. */
#include "report/job.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SIDE = 4000,
    MOST_PIXELS = 1200 * 1200,
    PIXELS_ON_PAGE = 24000000,
    BYTES_ON_PAGE = 1800000,
    HISTOGRAM_BINS = 64,
    /* Colour 0 is solid or NaN. Greys are the background, and blues the sites of droplets. */
    FIRST_GREY = 1,
    FIRST_BLUE = 8,
    COLOURS = 16
};

static vf_report_sites sites_in_window(const vfr_job *job)
{
    const vf_view_info *info = &job->info;
    const vfr_window *window = &job->window;
    const int64_t *size = job->request->field->size;
    vf_report_sites sites = {0};
    for (int k = 0; k < 2; k++) {
        const double last = (double)size[k] - 1;
        const double low = floor((window->low[k] - info->origin[k]) / info->spacing[k]);
        const double high = ceil((window->high[k] - info->origin[k]) / info->spacing[k]);
        sites.low[k] = (int64_t)fmin(fmax(low, 0), last);
        sites.count[k] = vf_most((int64_t)fmin(fmax(high, 0), last) - sites.low[k], 0) + 1;
    }
    const double layer = rint((window->plane - info->origin[2]) / info->spacing[2]);
    sites.low[2] = (int64_t)fmin(fmax(layer, 0), (double)size[2] - 1);
    const double pixels = (double)sites.count[0] * (double)sites.count[1];
    const double allowed = fmin(MOST_PIXELS, (double)PIXELS_ON_PAGE / job->slide_count);
    sites.stride = vf_most((int64_t)ceil(sqrt(pixels / allowed)),
                           1 + (vf_most(sites.count[0], sites.count[1]) - 1) / MOST_SIDE);
    for (int k = 0; k < 2; k++)
        sites.count[k] = 1 + (sites.count[k] - 1) / sites.stride;
    return sites;
}

/* Free the values even after a failure. */
static vf_status sample(const vfr_job *job, int64_t frame, const vf_report_sites *sites,
                        double **values)
{
    const vf_report_field *field = job->request->field;
    *values = malloc((sites->count[0] * sites->count[1] + 1) * sizeof **values);
    return *values ? field->sample(field->state, frame, sites, *values) : vf_out_of_memory();
}

/* Bins of whole numbers each take equally many, or the histogram would show stripes. */
static void add_histogram(vfr_job *job, const double *values, int64_t count)
{
    double low = INFINITY, high = -INFINITY, counts[HISTOGRAM_BINS] = {0};
    bool whole = true;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i])) {
            low = fmin(low, values[i]);
            high = fmax(high, values[i]);
            whole &= values[i] == rint(values[i]);
        }
    job->value_range[0] = low;
    job->value_range[1] = high;
    const double width =
        whole ? ceil((high - low + 1) / HISTOGRAM_BINS) : (high - low) / HISTOGRAM_BINS;
    if (job->request->field->segmented || !isnormal(width) || width < 0)
        return;
    int bins = 0;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i])) {
            const int bin = (int)fmin((values[i] - low) / width, HISTOGRAM_BINS - 1);
            counts[bin]++;
            bins = bin < bins ? bins : bin + 1;
        }
    cJSON *to = vfr_add(job, job->data, "histogram", cJSON_CreateObject());
    vfr_add_number(job, to, "frame", (double)job->fullest_frame);
    vfr_add_number(job, to, "low", whole ? low - 0.5 : low);
    vfr_add_number(job, to, "width", width);
    vfr_add_numbers(job, to, "counts", counts, bins);
}

vf_status vfr_add_histogram(vfr_job *job)
{
    const vf_report_sites sites = sites_in_window(job);
    double *values = NULL;
    const vf_status status = sample(job, job->fullest_frame, &sites, &values);
    if (status == VF_OK)
        add_histogram(job, values, sites.count[0] * sites.count[1]);
    free(values);
    return status;
}

/* The hue changes exactly at the threshold, and the picture is lighter the deeper in a droplet. */
static uint8_t colour_of(const vfr_job *job, double value)
{
    const vf_report_field *field = job->request->field;
    const int greys = FIRST_BLUE - FIRST_GREY, blues = COLOURS - FIRST_BLUE;
    if (isnan(value))
        return 0;
    const bool inside = field->below ? value < field->threshold : value > field->threshold;
    if (field->segmented)
        return inside ? FIRST_BLUE + (uint8_t)fmax(fmod(3 * value, blues), 0) : FIRST_GREY;
    const double far_end = job->value_range[inside != field->below];
    const double depth =
        fmin(fmax((value - field->threshold) / (far_end - field->threshold), 0), 1);
    return inside ? FIRST_BLUE + (uint8_t)fmin(depth * blues, blues - 1)
                  : FIRST_BLUE - 1 - (uint8_t)fmin(depth * greys, greys - 1);
}

static void make_palette(uint8_t palette[COLOURS][3])
{
    static const double ends[2][2][3] = {{{112, 118, 128}, {176, 180, 186}},
                                         {{166, 204, 238}, {240, 247, 254}}};
    memcpy(palette[0], (const uint8_t[]){74, 62, 52}, 3);
    for (int i = FIRST_GREY; i < COLOURS; i++) {
        const bool blue = i >= FIRST_BLUE;
        const double part = blue ? (i - FIRST_BLUE) / (COLOURS - FIRST_BLUE - 1.0)
                                 : (i - FIRST_GREY) / (FIRST_BLUE - FIRST_GREY - 1.0);
        for (int k = 0; k < 3; k++)
            palette[i][k] = (uint8_t)((1 - part) * ends[blue][0][k] + part * ends[blue][1][k]);
    }
}

static void add_image(vfr_job *job, const vf_report_sites *sites, const void *png, size_t bytes,
                      cJSON *to)
{
    double place[4]; /* the low corner, and the width and height */
    for (int k = 0; k < 2; k++) {
        const double spacing = job->info.spacing[k], stride = (double)sites->stride;
        const double low = job->info.origin[k] + ((double)sites->low[k] - stride / 2) * spacing;
        place[k] = (low - job->window.low[k]) / job->window.step;
        place[2 + k] = (double)sites->count[k] * stride * spacing / job->window.step;
    }
    vfr_add_bytes(job, to, "image", png, bytes);
    vfr_add_numbers(job, to, "imagePlace", place, 4);
    vfr_add_number(job, to, "imageStride", (double)sites->stride);
    job->backdrop_bytes += (int64_t)bytes;
}

/* Takes every `thinning`th value. Sets `fits`, and adds the image, if it has at most so many bytes.
 */
static vf_status try_image(vfr_job *job, vf_report_sites sites, const double *values,
                           int64_t thinning, int64_t most_bytes, cJSON *to, bool *fits)
{
    const int64_t row = sites.count[0];
    sites.stride *= thinning;
    for (int k = 0; k < 2; k++)
        sites.count[k] = 1 + (sites.count[k] - 1) / thinning;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)sites.count[0],
                       .height = (png_uint_32)sites.count[1],
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = COLOURS};
    const int64_t pixels = sites.count[0] * sites.count[1];
    png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t palette[COLOURS][3], *colours = malloc(pixels + bytes);
    if (!colours)
        return vf_out_of_memory();
    make_palette(palette);
    for (int64_t y = 0; y < sites.count[1]; y++)
        for (int64_t x = 0; x < sites.count[0]; x++)
            colours[y * sites.count[0] + x] = colour_of(job, values[(y * row + x) * thinning]);
    const bool written =
        png_image_write_to_memory(&image, colours + pixels, &bytes, 0, colours, 0, palette);
    *fits = (int64_t)bytes <= most_bytes || pixels == 1;
    if (written && *fits)
        add_image(job, &sites, colours + pixels, bytes, to);
    free(colours);
    return written ? VF_OK : vf_fail(VF_ERROR_MEMORY, "cannot make an image: %s", image.message);
}

/* A noisy field packs badly, and is thinned until it fits its share of the page. */
vf_status vfr_add_backdrop(vfr_job *job, int slide, cJSON *to)
{
    const vf_report_sites sites = sites_in_window(job);
    const int64_t share = (BYTES_ON_PAGE - job->backdrop_bytes) / (job->slide_count - slide);
    double *values = NULL;
    bool fits = false;
    vf_status status = sample(job, job->slides[slide], &sites, &values);
    for (int64_t thinning = 1; status == VF_OK && !fits; thinning++)
        status = try_image(job, sites, values, thinning, share, to, &fits);
    free(values);
    return status;
}
