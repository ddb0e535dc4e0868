/* Reads the lists of a scene, and interpolates in them. */
#include "cli/render/lists.h"

#include "io/try.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *after_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

int render_take_numbers(const char **text, const char *separators, int capacity, double *numbers)
{
    int count = 0;
    for (const char *at = *text; count < capacity; count++) {
        char *end = NULL;
        numbers[count] = strtod(at, &end);
        if (end == at || !isfinite(numbers[count]))
            break;
        at = *text = after_spaces(end);
        at += strspn(at, separators);
    }
    return count;
}

void render_unpack_colour(uint32_t rgb, float colour[3])
{
    for (int c = 0; c < 3; c++)
        colour[c] = (float)(rgb >> (16 - 8 * c) & 255) / 255;
}

/* The hues are those of Okabe and Ito, which the colour-blind can tell apart. */
static bool find_colour(const char *word, size_t length, uint32_t *rgb)
{
    static const struct {
        const char *name;
        uint32_t rgb;
    } named[] = {{"white", 0xffffff},  {"black", 0x000000}, {"grey", 0x999999},
                 {"gray", 0x999999},   {"red", 0xd55e00},   {"orange", 0xe69f00},
                 {"yellow", 0xf0e442}, {"green", 0x009e73}, {"sky", 0x56b4e9},
                 {"blue", 0x0072b2},   {"purple", 0xcc79a7}};
    if (*word == '#') {
        if ((length != 4 && length != 7) ||
            strspn(word + 1, "0123456789abcdefABCDEF") != length - 1)
            return false;
        *rgb = (uint32_t)strtoul(word + 1, NULL, 16);
        if (length == 4)
            *rgb = 17 * ((*rgb & 0xf00) << 8 | (*rgb & 0xf0) << 4 | (*rgb & 0xf));
        return true;
    }
    for (size_t i = 0; i < sizeof named / sizeof *named; i++)
        if (strlen(named[i].name) == length && strncasecmp(word, named[i].name, length) == 0) {
            *rgb = named[i].rgb;
            return true;
        }
    return false;
}

static bool take_colour(const char **text, const char *separators, double value[3])
{
    const char *word = after_spaces(*text);
    const size_t length = strcspn(word, " \t,");
    uint32_t rgb = 0;
    if (!find_colour(word, length, &rgb))
        return render_take_numbers(text, separators, 3, value) == 3 &&
               fmin(fmin(value[0], value[1]), value[2]) >= 0 &&
               fmax(fmax(value[0], value[1]), value[2]) <= 1;
    float colour[3];
    render_unpack_colour(rgb, colour);
    for (int c = 0; c < 3; c++)
        value[c] = colour[c];
    *text = after_spaces(word + length);
    return true;
}

static bool take_value(const char **text, const char *separators, render_value_kind kind,
                       double value[3])
{
    if (kind == RENDER_COLOUR)
        return take_colour(text, separators, value);
    return kind == RENDER_POINT ? render_take_numbers(text, separators, 3, value) >= 2
                                : render_take_numbers(text, separators, 1, value) == 1;
}

static bool take_knots(const char *text, render_value_kind kind, render_list *list)
{
    if (!strchr(text, ':')) {
        list->count = 1;
        return take_value(&text, ",", kind, list->knots[0].value) && !*text;
    }
    while (*text) {
        render_knot *knot = &list->knots[list->count];
        if (render_take_numbers(&text, "", 1, &knot->at) != 1 || *text++ != ':' ||
            !take_value(&text, "", kind, knot->value) || (*text && *text != ',') ||
            (list->count > 0 && knot->at <= knot[-1].at))
            return false;
        list->count++;
        text += strspn(text, ", \t");
    }
    return true;
}

static const char *const wanted[] = {
    [RENDER_NUMBER] = "a number",
    [RENDER_POINT] = "X Y [Z]",
    [RENDER_COLOUR] = "a colour (#rrggbb, a name such as blue, or R G B from 0 to 1)"};

vf_status render_read_list(const cli_arguments *arguments, const char *name, render_value_kind kind,
                           render_list *list)
{
    const char *text = cli_text(arguments, name);
    *list = (render_list){0};
    if (!text)
        return VF_OK;
    size_t colons = 0;
    for (const char *at = text; *at; at++)
        colons += *at == ':';
    list->knots = calloc(colons + 1, sizeof *list->knots);
    if (!list->knots)
        return vf_out_of_memory();
    if (!take_knots(text, kind, list))
        return vf_fail(VF_ERROR_INPUT,
                       "--%s takes %s, or a list 'AT: VALUE, AT: VALUE' in which AT rises, not "
                       "'%.200s'",
                       name, wanted[kind], text);
    return VF_OK;
}

vf_status render_read_colour(const cli_arguments *arguments, const char *name, float colour[3])
{
    const char *text = cli_text(arguments, name), *rest = text;
    double value[3];
    if (!text)
        return VF_OK;
    if (!take_colour(&rest, ",", value) || *rest)
        return vf_fail(VF_ERROR_INPUT, "--%s takes %s, not '%s'", name, wanted[RENDER_COLOUR],
                       text);
    for (int c = 0; c < 3; c++)
        colour[c] = (float)value[c];
    return VF_OK;
}

/* The knot that begins the piece round `at`, and how far along that piece `at` is. */
static int locate(const render_list *list, double at, double *part)
{
    int low = 0, high = list->count - 1;
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        *(list->knots[middle].at <= at ? &low : &high) = middle;
    }
    *part =
        fmin(fmax((at - list->knots[low].at) / (list->knots[high].at - list->knots[low].at), 0), 1);
    return low;
}

double render_linear(const render_list *list, int component, double at)
{
    if (list->count == 1)
        return list->knots[0].value[component];
    double part = 0;
    const render_knot *from = &list->knots[locate(list, at, &part)];
    return (1 - part) * from[0].value[component] + part * from[1].value[component];
}

static double slope_after(const render_knot *knot, int component)
{
    return (knot[1].value[component] - knot->value[component]) / (knot[1].at - knot->at);
}

/* The harmonic mean of the slopes on both sides keeps a cubic from overshooting. */
static double slope_at(const render_list *list, int knot, int component)
{
    const double before = slope_after(&list->knots[knot - (knot > 0)], component);
    const double after = slope_after(&list->knots[knot - (knot == list->count - 1)], component);
    return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

double render_curved(const render_list *list, int component, double at)
{
    const double straight = render_linear(list, component, at);
    if (list->count <= 2)
        return straight;
    double part = 0;
    const int knot = locate(list, at, &part);
    const render_knot *from = &list->knots[knot];
    const double slope = slope_after(from, component);
    return straight + (from[1].at - from->at) * part * (1 - part) *
                          ((1 - part) * (slope_at(list, knot, component) - slope) -
                           part * (slope_at(list, knot + 1, component) - slope));
}
