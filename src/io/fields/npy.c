/* Reads the header of a NumPy .npy file, which is a Python dictionary in text. */
#include "io/fields/npy.h"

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
    return *text == ')' ? VF_OK : damaged();
}

vf_status vf_npy_read_header(vf_source *source, vf_npy_fetch *fetch, void *from,
                             vf_npy_header *found)
{
    unsigned char start[LENGTH_AT + 4];
    if (!fetch(from, 0, LENGTH_AT, start) || memcmp(start, "\223NUMPY", VERSION_AT) != 0)
        return damaged();
    const int version = start[VERSION_AT], length_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return vf_fail(VF_ERROR_INPUT, "NPY version %d is unknown; 1 to 3 are read", version);
    if (!fetch(from, LENGTH_AT, length_bytes, start + LENGTH_AT))
        return damaged();
    int64_t length = 0;
    for (int i = 0; i < length_bytes; i++)
        length |= (int64_t)start[LENGTH_AT + i] << 8 * i;
    char header[MAX_HEADER_BYTES];
    if (length >= MAX_HEADER_BYTES || !fetch(from, LENGTH_AT + length_bytes, length, header))
        return damaged();
    header[length] = 0;

    const char *order = value_of(header, "fortran_order");
    found->offset = LENGTH_AT + length_bytes + length;
    found->fortran = strncmp(order, "True", strlen("True")) == 0;
    if (!found->fortran && strncmp(order, "False", strlen("False")) != 0)
        return damaged();
    source->storage = found->fortran ? "Fortran order" : "C order";
    source->axes = 0;
    TRY(parse_type(value_of(header, "descr"), &source->type, &found->big_endian));
    return parse_shape(value_of(header, "shape"), source);
}

static bool fetch_from_file(void *source, int64_t offset, int64_t bytes, void *to)
{
    return vf_read_at(((const vf_source *)source)->file, offset, bytes, to);
}

vf_status vf_npy_open(vf_source *source)
{
    vf_npy_header header = {0};
    vf_source *stored = NULL;
    TRY(vf_npy_read_header(source, fetch_from_file, source, &header));
    TRY(vf_source_check_shape(source));
    TRY(vf_source_refuse_name(source));
    TRY(vf_split_last_axis(source, &stored));
    return (header.fortran ? vf_use_fortran_values : vf_use_plain_values)(stored, header.offset,
                                                                          header.big_endian);
}
