/* The second line of a frame of an XYZ file. */
#include "io/points/xyz_comment.h"

#include "io/try.h"

#include <math.h>
#include <string.h>

static bool is_among(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static void skip(vf_span *rest, const char *letters)
{
    while (!vf_is_empty(*rest) && is_among(*rest->begin, letters))
        rest->begin++;
}

static vf_span take_until(vf_span *rest, const char *stops)
{
    const char *begin = rest->begin;
    while (!vf_is_empty(*rest) && !is_among(*rest->begin, stops))
        rest->begin++;
    return (vf_span){begin, rest->begin};
}

/* Takes a word that ends at one of `stops`, or all that quotes or brackets enclose. */
static vf_span take_term(vf_span *rest, const char *stops)
{
    static const char opening[] = "\"'{[", closing[] = "\"'}]";
    if (vf_is_empty(*rest) || !is_among(*rest->begin, opening))
        return take_until(rest, stops);
    const char open = *rest->begin++, close = closing[strchr(opening, open) - opening];
    const char *begin = rest->begin;
    for (int depth = 1; !vf_is_empty(*rest);) {
        const char letter = *rest->begin++;
        if (letter == '\\' && !vf_is_empty(*rest))
            rest->begin++;
        depth += letter == close ? -1 : letter == open;
        if (depth == 0)
            return (vf_span){begin, rest->begin - 1};
    }
    return (vf_span){begin, rest->end};
}

/* A colon stands for the equals sign in plain comments such as "Atoms. Timestep: 100". */
bool vf_xyz_value(vf_span comment, const char *key, vf_span *value)
{
    for (skip(&comment, " \t,"); !vf_is_empty(comment); skip(&comment, " \t,")) {
        const vf_span name = take_term(&comment, " \t,=:");
        skip(&comment, " \t");
        if (!vf_take_prefix(&comment, "=") && !vf_take_prefix(&comment, ":"))
            continue;
        skip(&comment, " \t");
        *value = take_term(&comment, " \t,");
        if (vf_is_word(name, key))
            return true;
    }
    return false;
}

double vf_xyz_time(vf_span comment)
{
    static const char *const keys[] = {"time", "step", "timestep"};
    for (size_t at = 0; at < sizeof keys / sizeof *keys; at++) {
        vf_span value;
        double time = 0;
        if (vf_xyz_value(comment, keys[at], &value) && vf_parse_real(value, '.', &time) &&
            isfinite(time))
            return time;
    }
    return NAN;
}

static vf_span take_item(vf_span *list)
{
    static const char between[] = " \t,[]";
    skip(list, between);
    return take_until(list, between);
}

static vf_status read_numbers(const char *key, vf_span value, int count, double *numbers)
{
    vf_span rest = value;
    bool valid = true;
    for (int at = 0; valid && at < count; at++)
        valid = vf_parse_real(take_item(&rest), '.', &numbers[at]) && isfinite(numbers[at]);
    if (!valid || !vf_is_empty(take_item(&rest)))
        return vf_fail(VF_ERROR_INPUT, "%s should be %d numbers, but is '%.*s'", key, count,
                       VF_SHOWN(value));
    return VF_OK;
}

static vf_status read_boundaries(vf_span value, vf_box *box)
{
    vf_span rest = value;
    for (int axis = 0; axis < 3; axis++) {
        const vf_span flag = take_item(&rest);
        const bool periodic =
            vf_is_word(flag, "t") || vf_is_word(flag, "true") || vf_is_word(flag, "1");
        if (!periodic && !vf_is_word(flag, "f") && !vf_is_word(flag, "false") &&
            !vf_is_word(flag, "0"))
            return vf_fail(VF_ERROR_INPUT, "pbc should be three of T and F, but is '%.*s'",
                           VF_SHOWN(value));
        box->axis[axis] = periodic ? VF_AXIS_PERIODIC : VF_AXIS_OPEN;
    }
    return VF_OK;
}

vf_status vf_xyz_box(vf_span comment, vf_point_header *header)
{
    vf_box *box = &header->box;
    vf_span value;
    double cell[9];
    if (!vf_xyz_value(comment, "lattice", &value))
        return VF_OK;
    TRY(read_numbers("Lattice", value, 9, cell));
    if (vf_xyz_value(comment, "origin", &value))
        TRY(read_numbers("Origin", value, 3, box->low));
    TRY(read_boundaries(vf_xyz_value(comment, "pbc", &value) ? value : vf_span_of("T T T"), box));
    for (int axis = 0; axis < 3; axis++) {
        const double *vector = cell + 3 * axis;
        box->high[axis] = box->low[axis] + vector[axis];
        header->askew[axis] = vector[axis] <= 0;
        /* Programs that rotate a cell into place leave rounding errors for zeros. */
        for (int later = axis + 1; later < 3; later++)
            header->askew[axis] |= fabs(vector[later]) > 1e-12 * vector[axis];
    }
    box->xy = cell[3];
    box->xz = cell[6];
    box->yz = cell[7];
    header->has_box = header->has_boundaries = true;
    header->ends_are_open = true; /* atoms may lie outside a cell that is not periodic */
    return VF_OK;
}
