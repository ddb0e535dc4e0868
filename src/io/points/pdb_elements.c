/* Finds the element of an atom record: in its own columns, or else in the atom's name. */
#include "io/points/pdb_elements.h"

#include "voroflip_grid.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* Places in the record, from 0. Some programs give the residue's name a fourth letter. */
enum {
    NAME = 12,
    NAME_WIDTH = 4,
    RESIDUE = 17,
    RESIDUE_WIDTH = 4,
    ELEMENT = 76,
    ELEMENT_WIDTH = 2
};

bool vf_is_pdb_name(const char *path)
{
    return fnmatch("*.@(pdb*([0-9])|ent)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static vf_span columns(vf_span record, int first, int width)
{
    const int64_t length = record.end - record.begin;
    const int64_t end = length < first + width ? length : first + width;
    return first < end ? vf_trimmed((vf_span){record.begin + first, record.begin + end})
                       : (vf_span){record.end, record.end};
}

/* Of the first `letters` of the text, if it has that many. */
static double radius_of(vf_span text, int64_t letters)
{
    char symbol[3] = "";
    if (letters > text.end - text.begin)
        return 0;
    memcpy(symbol, text.begin, (size_t)letters);
    return vf_element_radius(symbol);
}

/* A symbol of two letters starts a column early, but so does a name of four, such as HG21, and some
 * programs start every name there. CA is calcium only as an ion, or so placed in a HETATM. */
static double radius_by_name(vf_span record)
{
    vf_span name = columns(record, NAME, NAME_WIDTH);
    const bool is_early = name.begin == record.begin + NAME && name.end - name.begin < NAME_WIDTH;
    const bool is_ion = vf_spans_equal(name, columns(record, RESIDUE, RESIDUE_WIDTH));
    while (name.begin < name.end && isdigit((unsigned char)*name.begin))
        name.begin++;
    const double of_two = radius_of(name, 2), of_one = radius_of(name, 1);
    return of_two > 0 && (is_ion || of_one == 0 || (is_early && *record.begin == 'H')) ? of_two
                                                                                       : of_one;
}

static bool is_water(vf_span residue)
{
    static const char *const names[] = {"HOH", "WAT", "DOD", "H2O", "SOL", "TIP3", "TIP4", "SPC"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (vf_is_word(residue, names[i]))
            return true;
    return false;
}

vf_status vf_read_atom_radius(vf_span record, double *radius)
{
    const vf_span element = columns(record, ELEMENT, ELEMENT_WIDTH);
    const bool in_water = is_water(columns(record, RESIDUE, RESIDUE_WIDTH));
    *radius = radius_of(element, element.end - element.begin);
    if (*radius == 0)
        *radius = radius_by_name(record);
    /* Models of water have sites that are no atoms. */
    if (*radius == 0 && !in_water)
        return vf_fail(VF_ERROR_INPUT,
                       "the element of the atom '%.*s' is unknown; put its symbol in columns 77 "
                       "and 78",
                       VF_SHOWN(columns(record, NAME, NAME_WIDTH)));
    *radius = in_water ? -*radius : *radius;
    return VF_OK;
}
