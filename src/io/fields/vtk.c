/* Finds the grid and the arrays of a legacy VTK file of STRUCTURED_POINTS. */
#include "io/fields/scanner.h"
#include "io/fields/text_values.h"
#include "io/fields/vtk_grid.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 1024, MAX_WORDS = 8 };

typedef struct {
    const char *name, *type_name;
    int64_t components, tuples;
    bool colours; /* bytes, which text gives as fractions */
    bool on_grid;
} vtk_array;

typedef struct {
    vf_source *source;
    bool binary, on_cells;
    int64_t points[3];
    int64_t tuples; /* of the open POINT_DATA or CELL_DATA section; 0 before the first */
    struct {
        int64_t offset, components;
        bool on_cells, colours, bits;
    } chosen;
    char line[LINE_BYTES];
    const char *words[MAX_WORDS]; /* of the line, and then empty ones */
    vf_scanner scanner;
} vtk_parser;

static bool is(const char *word, const char *keyword)
{
    return strcasecmp(word, keyword) == 0;
}

/* Splits the next line that is not blank into words. False at the end of the file. */
static bool next_line(vtk_parser *parser)
{
    bool found = false;
    do {
        found = vf_scanner_line(&parser->scanner, parser->line, sizeof parser->line);
        char *rest = NULL;
        for (int i = 0; i < MAX_WORDS; i++) {
            const char *word = strtok_r(i ? NULL : parser->line, " \t", &rest);
            parser->words[i] = word ? word : "";
        }
    } while (found && !*parser->words[0]);
    return found;
}

static vf_status bad_line(const vtk_parser *parser)
{
    return vf_fail(VF_ERROR_INPUT,
                   "the VTK file is damaged or truncated: unexpected '%.40s' before byte %" PRId64,
                   parser->words[0], vf_scanner_offset(&parser->scanner));
}

/* A word of the line as a count, or -1. */
static int64_t count_at(const vtk_parser *parser, int word)
{
    char *end = NULL;
    const int64_t count = strtoll(parser->words[word], &end, 10);
    return *end || end == parser->words[word] || count < 0 ? -1 : count;
}

static vf_status parse_reals(const vtk_parser *parser, int count, double *values)
{
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        values[i] = strtod(parser->words[1 + i], &end);
        if (*end || end == parser->words[1 + i] || !isfinite(values[i]))
            return bad_line(parser);
    }
    return VF_OK;
}

static vf_status parse_grid_size(vtk_parser *parser)
{
    const bool extent = is(parser->words[0], "EXTENT");
    double numbers[6] = {0};
    TRY(parse_reals(parser, extent ? 6 : 3, numbers));
    for (int axis = 0; axis < 3; axis++) {
        const double length =
            extent ? numbers[2 * axis + 1] - numbers[2 * axis] + 1 : numbers[axis];
        if (length < 1 || length > INT32_MAX || length != floor(length) || parser->tuples > 0)
            return vf_fail(VF_ERROR_INPUT, "a grid cannot have %g points along %c", length,
                           'x' + axis);
        parser->points[axis] = (int64_t)length;
    }
    return VF_OK;
}

static vf_status open_section(vtk_parser *parser)
{
    parser->on_cells = is(parser->words[0], "CELL_DATA");
    parser->tuples = count_at(parser, 1);
    double sites = 1;
    for (int axis = 0; axis < 3; axis++)
        sites *= (double)vf_vtk_sites(parser->points[axis], parser->on_cells);
    if (sites == 0 || sites != (double)parser->tuples)
        return vf_fail(VF_ERROR_INPUT, "%s counts %.40s values, but DIMENSIONS gives %.0f",
                       parser->words[0], parser->words[1], sites);
    return VF_OK;
}

static vf_status find_type(const char *name, vf_type *type)
{
    static const struct {
        const char *name;
        vf_type type;
    } types[] = {{"bit", VF_UINT8},          {"char", VF_INT8},
                 {"signed_char", VF_INT8},   {"unsigned_char", VF_UINT8},
                 {"short", VF_INT16},        {"unsigned_short", VF_UINT16},
                 {"int", VF_INT32},          {"unsigned_int", VF_UINT32},
                 {"long", VF_INT64},         {"unsigned_long", VF_UINT64},
                 {"vtktypeint64", VF_INT64}, {"vtktypeuint64", VF_UINT64},
                 {"vtkIdType", VF_INT32},    {"float", VF_FLOAT32},
                 {"double", VF_FLOAT64}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        *type = types[i].type;
        if (is(name, types[i].name))
            return VF_OK;
    }
    return vf_fail(VF_ERROR_INPUT, "'%.40s' is not a type of VTK", name);
}

/* Names have their spaces and other odd bytes written as %20 and the like. */
static void decode_name(const char *from, char *name)
{
    size_t length = 0;
    for (; *from && length + 1 < VF_NAME_BYTES; from++) {
        const bool coded =
            from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        name[length++] = coded ? (char)strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from;
        from += coded ? 2 : 0;
    }
    name[length] = 0;
}

/* In text a string is a line. In binary its length comes first, and the length's top two bits tell
 * whether that takes 8, 4, 2 or 1 bytes. */
static bool skip_string(vtk_parser *parser)
{
    vf_scanner *scanner = &parser->scanner;
    if (!parser->binary)
        return vf_scanner_line(scanner, (char[1]){0}, 1);
    const int first = vf_scanner_byte(scanner);
    if (first < 0)
        return false;
    int64_t length = first & 63;
    for (int i = 1; i < 8 >> (first >> 6); i++)
        length = length << 8 | (vf_scanner_byte(scanner) & 255);
    vf_scanner_seek(scanner, vf_scanner_offset(scanner) + vf_least(length, scanner->file_bytes));
    return true;
}

/* Keeps the time that a writer stored for the whole dataset, or failing that its cycle. */
static void note_time(vtk_parser *parser, const char *name, vf_type type)
{
    vf_source *source = parser->source;
    if (!vf_vtk_names_time(name, source->has_time))
        return;
    const int64_t offset = vf_scanner_offset(&parser->scanner);
    const char *word = NULL;
    uint64_t bytes = 0;
    source->time = NAN;
    if (parser->binary && vf_read_at(source->file, offset, (int64_t)vf_type_size(type), &bytes)) {
        vf_swap_bytes(&bytes, VF_HOST_IS_BIG_ENDIAN ? 1 : vf_type_size(type), 1);
        vf_widen(type, &bytes, 0, 1, &source->time);
    } else if (!parser->binary && vf_scanner_words(&parser->scanner, 1, &word) == 1) {
        source->time = strtod(word, NULL);
    }
    source->has_time = isfinite(source->time);
    vf_scanner_seek(&parser->scanner, offset);
}

/* Offers the array if it could be a field, and moves past its values. */
static vf_status pass_array(vtk_parser *parser, vtk_array array)
{
    vf_scanner *scanner = &parser->scanner;
    const int64_t offset = vf_scanner_offset(scanner);
    const bool bits = parser->binary && is(array.type_name, "bit");
    char name[VF_NAME_BYTES];
    decode_name(array.name, name);
    if (array.components < 1 || array.tuples < 0 ||
        (double)array.components * (double)array.tuples > 0x1p56)
        return bad_line(parser);
    int64_t count = array.components * array.tuples;
    if (is(array.type_name, "string") || is(array.type_name, "utf8_string")) {
        while (count > 0 && skip_string(parser))
            count--;
        return count == 0 ? VF_OK : bad_line(parser);
    }

    vf_type type = VF_UINT8;
    TRY(find_type(array.type_name, &type));
    if (parser->tuples == 0 && count == 1)
        note_time(parser, name, type);
    if (array.on_grid && parser->tuples > 0 &&
        vf_source_offer_channels(parser->source, name, array.components)) {
        parser->chosen.components = array.components;
        parser->source->type = type;
        parser->chosen.offset = offset;
        parser->chosen.on_cells = parser->on_cells;
        parser->chosen.colours = array.colours;
        parser->chosen.bits = bits;
    }
    if (!parser->binary) {
        if (count <= scanner->file_bytes - offset && vf_scanner_skip_words(scanner, count))
            return VF_OK;
        return vf_fail(VF_ERROR_INPUT, "the file is truncated: '%s' should have %" PRId64 " values",
                       name, count);
    }
    const int64_t bytes = bits ? (count + 7) / 8 : count * (int64_t)vf_type_size(type);
    TRY(vf_source_check_extent(parser->source, offset, bytes));
    vf_scanner_seek(scanner, offset + bytes);
    return VF_OK;
}

static vf_status pass_scalars(vtk_parser *parser)
{
    const int64_t offset = vf_scanner_offset(&parser->scanner);
    char table[LINE_BYTES];
    vf_scanner_line(&parser->scanner, table, sizeof table);
    if (strncasecmp(table + strspn(table, " \t"), "LOOKUP_TABLE", strlen("LOOKUP_TABLE")) != 0)
        vf_scanner_seek(&parser->scanner, offset);
    const int64_t components = *parser->words[3] ? count_at(parser, 3) : 1;
    return pass_array(parser, (vtk_array){parser->words[1], parser->words[2], components,
                                          parser->tuples, .on_grid = true});
}

/* Metadata lasts until an empty line. */
static void skip_metadata(vtk_parser *parser)
{
    while (vf_scanner_line(&parser->scanner, parser->line, sizeof parser->line) && *parser->line)
        ;
}

static vf_status pass_field_data(vtk_parser *parser)
{
    for (int64_t left = count_at(parser, 2); left > 0;) {
        if (!next_line(parser))
            return bad_line(parser);
        if (is(parser->words[0], "METADATA")) {
            skip_metadata(parser);
            continue;
        }
        const int64_t tuples = count_at(parser, 2);
        if (!is(parser->words[0], "NULL_ARRAY"))
            TRY(pass_array(parser,
                           (vtk_array){parser->words[0], parser->words[3], count_at(parser, 1),
                                       tuples, .on_grid = tuples == parser->tuples}));
        left--;
    }
    return VF_OK;
}

static vf_status pass_attribute(vtk_parser *parser)
{
    static const struct {
        const char *keyword;
        int components;
    } fixed[] = {{"VECTORS", 3},    {"NORMALS", 3},      {"TENSORS", 9},   {"TENSORS6", 6},
                 {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}, {"EDGE_FLAGS", 1}};
    const char *const *words = parser->words;
    vtk_array array = {words[1], words[2], 0, parser->tuples, .on_grid = true};
    for (size_t i = 0; i < sizeof fixed / sizeof *fixed; i++)
        if (is(words[0], fixed[i].keyword))
            array.components = fixed[i].components;
    if (is(words[0], "TEXTURE_COORDINATES")) {
        array.components = count_at(parser, 2);
        array.type_name = words[3];
    } else if (is(words[0], "COLOR_SCALARS")) {
        array.components = count_at(parser, 2);
        array.type_name = "unsigned_char";
        array.colours = true;
    } else if (is(words[0], "LOOKUP_TABLE")) {
        array = (vtk_array){words[1], "unsigned_char", 4, count_at(parser, 2), .on_grid = false};
    }
    return pass_array(parser, array);
}

static vf_status parse_line(vtk_parser *parser)
{
    const char *keyword = parser->words[0];
    if (is(keyword, "DIMENSIONS") || is(keyword, "EXTENT"))
        return parse_grid_size(parser);
    if (is(keyword, "SPACING") || is(keyword, "ASPECT_RATIO"))
        return parse_reals(parser, 3, parser->source->spacing);
    if (is(keyword, "ORIGIN"))
        return parse_reals(parser, 3, parser->source->origin);
    if (is(keyword, "POINT_DATA") || is(keyword, "CELL_DATA"))
        return open_section(parser);
    if (is(keyword, "FIELD"))
        return pass_field_data(parser);
    if (is(keyword, "METADATA"))
        skip_metadata(parser);
    else if (!is(keyword, "DIRECTION"))
        return is(keyword, "SCALARS") ? pass_scalars(parser) : pass_attribute(parser);
    return VF_OK;
}

static vf_status parse_header(vtk_parser *parser)
{
    for (int line = 0; line < 2; line++) /* the version, and a title that may be empty */
        vf_scanner_line(&parser->scanner, parser->line, sizeof parser->line);
    next_line(parser);
    parser->binary = is(parser->words[0], "BINARY");
    if (!parser->binary && !is(parser->words[0], "ASCII"))
        return bad_line(parser);
    if (!next_line(parser) || !is(parser->words[0], "DATASET"))
        return bad_line(parser);
    if (!is(parser->words[1], "STRUCTURED_POINTS"))
        return vf_fail(VF_ERROR_INPUT,
                       "this VTK dataset is %.40s, but only STRUCTURED_POINTS is read",
                       parser->words[1]);
    return VF_OK;
}

static vf_status describe_grid(const vtk_parser *parser, vf_source *source)
{
    const bool on_cells = parser->chosen.on_cells;
    TRY(vf_choose_channel(source, parser->chosen.components, VF_VECTOR));
    source->storage = parser->binary ? (on_cells ? "binary cell data" : "binary point data")
                                     : (on_cells ? "ASCII cell data" : "ASCII point data");
    return vf_vtk_describe_grid(source, parser->points, on_cells);
}

/* Binary bits are packed from the top of each byte, with no padding between rows. */
static vf_status read_bits(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    const int64_t first = first_row * vf_source_width(source), skipped = first % 8;
    const int64_t count = rows * vf_source_width(source), bytes = (skipped + count + 7) / 8;
    uint8_t *packed = malloc((size_t)bytes);
    if (!packed)
        return vf_out_of_memory();
    const bool read =
        vf_read_at(source->file, *(int64_t *)source->state + first / 8, bytes, packed);
    if (read)
        vf_unpack_bits(packed, skipped, count, values);
    free(packed);
    return read ? VF_OK : vf_read_failed();
}

static vf_status parse(vtk_parser *parser, vf_source *source)
{
    TRY(parse_header(parser));
    while (next_line(parser))
        TRY(parse_line(parser));
    TRY(vf_source_check_choice(source));
    TRY(describe_grid(parser, source));
    TRY(vf_split_channels(source, &source));
    if (!parser->binary)
        return vf_use_text_values(source, parser->chosen.offset, parser->chosen.colours);
    if (!parser->chosen.bits)
        return vf_use_plain_values(source, parser->chosen.offset, true);
    int64_t *offset = vf_source_new_state(source, sizeof *offset);
    if (!offset)
        return vf_out_of_memory();
    *offset = parser->chosen.offset;
    source->read = read_bits;
    return VF_OK;
}

vf_status vf_vtk_open(vf_source *source)
{
    vtk_parser *parser = calloc(1, sizeof *parser);
    if (!parser)
        return vf_out_of_memory();
    parser->source = source;
    parser->scanner.file = source->file;
    parser->scanner.file_bytes = source->file_bytes;
    const vf_status status = parse(parser, source);
    free(parser);
    return status;
}
