/* Values of a scene that are several numbers, a colour, or a list "AT: VALUE, AT: VALUE". */
#ifndef VF_CLI_RENDER_LISTS_H
#define VF_CLI_RENDER_LISTS_H

#include "cli/options.h"

typedef enum { RENDER_NUMBER, RENDER_POINT, RENDER_COLOUR } render_value_kind;

typedef struct {
    double at, value[3];
} render_knot;

/** In rising order. A value given with no list is one knot. */
typedef struct {
    render_knot *knots;
    int count;
} render_list;

/** Reads numbers with spaces or `separators` between them, as far as they go. Returns how many. */
int render_take_numbers(const char **text, const char *separators, int capacity, double *numbers);

/** The list is empty if the option was not given. Free `knots` even after a failure. */
vf_status render_read_list(const cli_arguments *arguments, const char *name, render_value_kind kind,
                           render_list *list);

/** Leaves `colour` alone if the option was not given. */
vf_status render_read_colour(const cli_arguments *arguments, const char *name, float colour[3]);

void render_unpack_colour(uint32_t rgb, float colour[3]);

/** A component at `at`, on straight lines between the knots and level beyond them. */
double render_linear(const render_list *list, int component, double at);

/** The same on a smooth curve that never overshoots. With two knots it is straight. */
double render_curved(const render_list *list, int component, double at);

#endif
