/* Reads how pages make up times, slices and channels, as ImageJ, OME and tifffile describe it. */
#include "io/fields/tiff.h"
#include "io/fields/xml_attributes.h"

#include <cjson/cJSON.h>
#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char AXIS_LETTERS[] = "TZC";

/* `order` has the letters of the axes, fastest first. */
static vf_status lay_out(vf_tiff_stack *stack, const char *order, const double length[VF_TIFF_AXES])
{
    double pages = 1;
    for (int axis = 0; axis < VF_TIFF_AXES; axis++) {
        pages *= length[axis];
        if (!(length[axis] >= 1 && pages <= INT32_MAX) || length[axis] != floor(length[axis]) ||
            strlen(order) != VF_TIFF_AXES || !strchr(order, AXIS_LETTERS[axis]))
            return vf_fail(VF_ERROR_INPUT,
                           "the description gives an impossible stack: %g times, "
                           "%g slices and %g channels",
                           length[0], length[1], length[2]);
    }
    for (int64_t stride = 1; *order; order++) {
        const int axis = (int)(strchr(AXIS_LETTERS, *order) - AXIS_LETTERS);
        stack->stride[axis] = stride;
        stride *= stack->length[axis] = (int64_t)length[axis];
    }
    return VF_OK;
}

static double positive_or(double value, double otherwise)
{
    return value > 0 && value < 1e100 ? value : otherwise;
}

static double imagej_number(const char *text, const char *key, double otherwise)
{
    const char *at = strstr(text, key);
    return at ? strtod(at + strlen(key), NULL) : otherwise;
}

static void read_imagej_spacing(vf_source *source, TIFF *tiff, const char *text)
{
    const char *unit = strstr(text, "\nunit=");
    if (!unit || (unsigned char)unit[strlen("\nunit=")] <= ' ')
        return;
    for (int axis = 0; axis < 2; axis++) {
        float per_unit = 1;
        TIFFGetField(tiff, axis ? TIFFTAG_YRESOLUTION : TIFFTAG_XRESOLUTION, &per_unit);
        source->spacing[axis] = 1 / positive_or(per_unit, 1);
    }
    source->spacing[2] = positive_or(fabs(imagej_number(text, "\nspacing=", 1)), 1);
}

static vf_status read_imagej(vf_source *source, TIFF *tiff, const char *text, vf_tiff_stack *stack)
{
    double length[] = {imagej_number(text, "\nframes=", 1), imagej_number(text, "\nslices=", 1),
                       imagej_number(text, "\nchannels=", 1)};
    read_imagej_spacing(source, tiff, text);
    if (length[VF_TIFF_T] * length[VF_TIFF_Z] * length[VF_TIFF_C] == 1) {
        length[VF_TIFF_Z] = imagej_number(text, "\nimages=", 1);
        if (length[VF_TIFF_Z] == 1)
            return VF_OK;
    }
    /* ImageJ calls the pages of any plain stack slices, even those of a film. */
    stack->is_volume = strstr(text, "\nspacing=") || strstr(text, "\nhyperstack=true");
    stack->contiguous = true; /* past 4 GB it writes only the first directory */
    stack->interval = positive_or(imagej_number(text, "\nfinterval=", 0), 0);
    return lay_out(stack, "CZT", length);
}

typedef struct {
    int images;
    char order[VF_TIFF_AXES + 1];
    double length[VF_TIFF_AXES], spacing[3], interval;
} ome_pixels;

static void note_pixels(void *state, const char *element, const char **attributes)
{
    ome_pixels *pixels = state;
    const char *colon = strrchr(element, ':');
    if (strcmp(colon ? colon + 1 : element, "Pixels") != 0 || pixels->images++ > 0)
        return;
    const struct {
        const char *name;
        double *value;
    } numbers[] = {{"SizeT", &pixels->length[VF_TIFF_T]},  {"SizeZ", &pixels->length[VF_TIFF_Z]},
                   {"SizeC", &pixels->length[VF_TIFF_C]},  {"PhysicalSizeX", &pixels->spacing[0]},
                   {"PhysicalSizeY", &pixels->spacing[1]}, {"PhysicalSizeZ", &pixels->spacing[2]},
                   {"TimeIncrement", &pixels->interval}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        *numbers[i].value = strtod(vf_xml_attribute(attributes, numbers[i].name, "0"), NULL);
    const char *order = vf_xml_attribute(attributes, "DimensionOrder", "");
    if (strlen(order) == strlen("XYZCT"))
        memcpy(pixels->order, order + strlen("XY"), VF_TIFF_AXES);
}

static vf_status read_ome(vf_source *source, TIFF *tiff, const char *text, vf_tiff_stack *stack)
{
    ome_pixels pixels = {0};
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return vf_out_of_memory();
    XML_SetUserData(parser, &pixels);
    XML_SetStartElementHandler(parser, note_pixels);
    XML_Parse(parser, text, (int)vf_least((int64_t)strlen(text), INT32_MAX), true);
    XML_ParserFree(parser);
    if (pixels.images > 1)
        return vf_fail(VF_ERROR_INPUT, "this OME-TIFF holds %d series; save one alone",
                       pixels.images);
    /* Where a set has one page in each file, every file describes the whole. */
    if (pixels.images == 0 || TIFFLastDirectory(tiff))
        return VF_OK;
    uint16_t samples = 1;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
    pixels.length[VF_TIFF_C] /= samples;
    for (int axis = 0; axis < 3; axis++)
        source->spacing[axis] = positive_or(pixels.spacing[axis], axis ? source->spacing[0] : 1);
    stack->is_volume = true;
    stack->interval = positive_or(pixels.interval, 0);
    return lay_out(stack, pixels.order, pixels.length);
}

/* The array's axes before those of a page: those that `axes` names, or else time and z. */
static vf_status read_tifffile(TIFF *tiff, const cJSON *json, vf_tiff_stack *stack)
{
    const cJSON *shape = cJSON_GetObjectItem(json, "shape");
    const char *axes = cJSON_GetStringValue(cJSON_GetObjectItem(json, "axes"));
    uint16_t samples = 1;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
    uint32_t width = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    const int count = cJSON_GetArraySize(shape);
    const bool ends_in_one =
        width > 1 && cJSON_GetNumberValue(cJSON_GetArrayItem(shape, count - 1)) == 1;
    const int leading = count - 2 - (samples > 1 || ends_in_one);
    const bool named = axes && (int)strspn(axes, AXIS_LETTERS) == leading;
    const bool one_directory = cJSON_IsTrue(cJSON_GetObjectItem(json, "truncated"));
    if (!named)
        axes = leading == 2 ? "TZ" : leading == 1 && one_directory ? "Z" : NULL;
    if (!axes && leading == 1)
        stack->first_array = cJSON_GetNumberValue(cJSON_GetArrayItem(shape, 0));
    if (!axes || leading < 1 || leading > VF_TIFF_AXES)
        return VF_OK;
    char order[2 * VF_TIFF_AXES + 1] = "", *end = order;
    double length[] = {1, 1, 1};
    for (int i = leading - 1; i >= 0; i--) {
        *end++ = axes[i];
        length[strchr(AXIS_LETTERS, axes[i]) - AXIS_LETTERS] =
            cJSON_GetNumberValue(cJSON_GetArrayItem(shape, i));
    }
    for (const char *letter = AXIS_LETTERS; *letter; letter++)
        if (!strchr(order, *letter))
            *end++ = *letter;
    stack->is_volume = named || leading > 1;
    stack->contiguous = true;
    return lay_out(stack, order, length);
}

vf_status vf_tiff_read_description(vf_source *source, TIFF *tiff, vf_tiff_stack *stack)
{
    const char *text = NULL;
    if (!TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text) || !text)
        return VF_OK;
    if (strncmp(text, "ImageJ=", strlen("ImageJ=")) == 0)
        return read_imagej(source, tiff, text, stack);
    if (*text == '<')
        return read_ome(source, tiff, text, stack);
    cJSON *json = cJSON_Parse(text);
    const vf_status status = read_tifffile(tiff, json, stack);
    cJSON_Delete(json);
    return status;
}
