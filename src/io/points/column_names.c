/* Tells from its name what a column of a table holds. */
#include "io/points/column_names.h"

#include <ctype.h>
#include <string.h>

enum { NAME_BYTES = 32, NO_ALIAS = -1 };

/* Where a table has several names for a role, the earliest here wins. */
#define NAMES(...)                                                                                 \
    (const char *const[])                                                                          \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }
static const char *const *const POINT_ALIASES[VF_ROLES] = {
    [VF_ROLE_X] = NAMES("x", "positionx", "posx", "xpos"),
    [VF_ROLE_Y] = NAMES("y", "positiony", "posy", "ypos"),
    [VF_ROLE_Z] = NAMES("z", "positionz", "posz", "zpos"),
    [VF_ROLE_ID] = NAMES("trackid", "particle", "particleid", "id", "track"),
    [VF_ROLE_TIME] =
        NAMES("frame", "frameid", "frameno", "framenumber", "step", "timestep", "time", "t"),
    [VF_ROLE_RADIUS] = NAMES("radius", "radii", "r"),
    [VF_ROLE_DIAMETER] = NAMES("diameter", "diam")};

static bool starts_unit(char letter)
{
    return letter == '/' || letter == '(' || letter == '[';
}

/* Whether the end of a name is a unit, as in "x/cm", "x (cm)" or "x_cm". */
static bool is_unit(vf_span end)
{
    static const char *const units[] = {"m", "cm", "mm", "um", "nm", "px", "s"};
    if (starts_unit(*end.begin))
        return true;
    if (vf_take_prefix(&end, "_"))
        for (size_t at = 0; at < sizeof units / sizeof *units; at++)
            if (vf_spans_equal(end, vf_span_of(units[at])))
                return true;
    return false;
}

/* A name in lower case, without its unit and punctuation: "Position X (um)" gives "positionx". */
static void simplify(vf_span name, char simple[NAME_BYTES])
{
    size_t length = 0;
    for (const char *at = name.begin; at < name.end && !is_unit((vf_span){at, name.end}); at++)
        if (length + 1 < NAME_BYTES && !strchr(" _-.'", *at))
            simple[length++] = (char)tolower((unsigned char)*at);
    simple[length] = 0;
}

static int alias_rank(const char *simple, const char *const *aliases)
{
    for (int rank = 0; aliases && aliases[rank]; rank++)
        if (strcmp(simple, aliases[rank]) == 0)
            return rank;
    return NO_ALIAS;
}

/* Sets `repeated` for each role whose name two columns have. */
static void assign_roles(vf_span names, const char *const *const aliases[VF_ROLES],
                         vf_columns *columns, bool repeated[VF_ROLES])
{
    int ranks[VF_ROLES] = {0};
    for (vf_span name; vf_next_cell(&names, columns->separator, &name);) {
        if (columns->separator == ' ' && !vf_is_empty(name) && starts_unit(*name.begin))
            continue;
        char simple[NAME_BYTES];
        simplify(name, simple);
        for (vf_role role = 0; role < VF_ROLES; role++) {
            const int rank = alias_rank(simple, aliases[role]);
            if (rank == NO_ALIAS || (vf_has_role(columns, role) && rank > ranks[role]))
                continue;
            repeated[role] = vf_has_role(columns, role) && rank == ranks[role];
            ranks[role] = rank;
            columns->position[role] = columns->most;
            columns->name[role] = name;
        }
        columns->most++;
        if (!vf_is_empty(name))
            columns->least = columns->most;
    }
}

vf_span vf_name_columns(vf_span names, char separator, vf_columns *columns)
{
    bool repeated[VF_ROLES] = {0};
    *columns = vf_no_columns(separator);
    columns->header = names;
    columns->header_separator = separator;
    assign_roles(names, POINT_ALIASES, columns, repeated);
    /* Few runs need the sizes, so a doubt about them only leaves the table without. */
    for (vf_role role = VF_ROLE_RADIUS; role < VF_ROLES; role++)
        if (repeated[role])
            columns->position[role] = VF_NO_COLUMN;
    for (vf_role role = 0; role < VF_ROLE_RADIUS; role++)
        if (repeated[role])
            return columns->name[role];
    return (vf_span){0};
}

bool vf_find_column(vf_span names, char separator, const char *const *aliases, vf_columns *columns)
{
    bool repeated[VF_ROLES] = {0};
    *columns = vf_no_columns(separator);
    assign_roles(names, (const char *const *const[VF_ROLES]){[VF_ROLE_X] = aliases}, columns,
                 repeated);
    return vf_has_role(columns, VF_ROLE_X) && !repeated[VF_ROLE_X];
}
