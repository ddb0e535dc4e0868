/* Reads the header of a NumPy .npy file, which is a Python dictionary in text. */
#include "io/fields/formats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION_AT = 6, LENGTH_AT = 8, MAX_HEADER_BYTES = 1 << 16 };

static vf_status damaged(void)
{
    return vf_fail(VF_ERROR_INPUT, "the NPY header is damaged or truncated");
}

/* Where the value of a key starts, or an empty text. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static vf_status parse_type(const char *text, vf_type *type, bool *big_endian)
{
    if (*text == '[')
        return vf_fail(VF_ERROR_INPUT, "the array holds records, but a field holds plain numbers");
    if (*text != '\'' && *text != '"')
        return damaged();
    const char *code = text + 1;
    *big_endian = *code == '>' || (*code != '<' && VF_HOST_IS_BIG_ENDIAN);
    code += strspn(code, "<>|=");
    char *end = NULL;
    const size_t size = *code ? strtoul(code + 1, &end, 10) : 0;
    if (!end || *end != *text || !vf_type_find(*code == 'b' ? 'u' : *code, size, type))
        return vf_fail(VF_ERROR_INPUT,
                       "values of type '%.*s' cannot be read; save booleans, or integers or floats "
                       "of up to 64 bits",
                       (int)vf_least((int64_t)strcspn(text + 1, "'\""), 16), text + 1);
    return VF_OK;
}

static vf_status parse_shape(const char *text, vf_source *source)
{
    if (*text++ != '(')
        return damaged();
    for (text += strspn(text, " "); isdigit((unsigned char)*text); source->axes++) {
        char *end = NULL;
        const int64_t length = strtoll(text, &end, 10);
        if (source->axes < VF_MAX_AXES)
            source->shape[source->axes] = length;
        text = end + strspn(end, "L, "); /* Python 2 wrote long integers as 5L */
    }
    return *text == ')' ? vf_source_check_shape(source) : damaged();
}

vf_status vf_npy_open(vf_source *source)
{
    unsigned char start[LENGTH_AT + 4];
    if (!vf_read_at(source->file, 0, sizeof start, start))
        return damaged();
    const int version = start[VERSION_AT], length_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return vf_fail(VF_ERROR_INPUT, "NPY version %d is unknown; 1 to 3 are read", version);
    int64_t length = 0;
    for (int i = 0; i < length_bytes; i++)
        length |= (int64_t)start[LENGTH_AT + i] << 8 * i;
    char header[MAX_HEADER_BYTES];
    if (length >= MAX_HEADER_BYTES ||
        !vf_read_at(source->file, LENGTH_AT + length_bytes, length, header))
        return damaged();
    header[length] = 0;

    bool big_endian = false;
    const char *order = value_of(header, "fortran_order");
    const bool fortran = strncmp(order, "True", strlen("True")) == 0;
    if (!fortran && strncmp(order, "False", strlen("False")) != 0)
        return damaged();
    TRY(parse_type(value_of(header, "descr"), &source->type, &big_endian));
    TRY(parse_shape(value_of(header, "shape"), source));
    if (source->options.array)
        return vf_fail(VF_ERROR_INPUT, "an NPY file holds one array with no name; leave out %s",
                       source->options.option);
    source->storage = fortran ? "Fortran order" : "C order";
    const int64_t offset = LENGTH_AT + length_bytes + length;
    return (fortran ? vf_use_fortran_values : vf_use_plain_values)(source, offset, big_endian);
}
