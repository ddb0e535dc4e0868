/* Reads the markup of a VTK XML file through expat, and passes over the values. */
#include "io/fields/scanner.h"
#include "io/fields/vtk_xml.h"
#include "io/fields/xml_attributes.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT_BYTES = 256 };

typedef enum { OUTSIDE, POINT_DATA, CELL_DATA, FIELD_DATA } section;

typedef struct {
    vf_source *source;
    vf_xml_file *file;
    XML_Parser expat;
    vf_status status;
    int depth, array_depth;
    section section;
    vf_xml_array *unplaced; /* one that is kept, until its text is found */
    int64_t tag_end;        /* in the file, of the latest tag */
    int64_t skipped;        /* bytes that expat has not seen */
    vf_scanner scanner;
} xml_parser;

#define PLACE_AMONG(word, ...) place_among(word, (const char *const[]){__VA_ARGS__, NULL})

static int place_among(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return -1;
}

static vf_status start_file(vf_xml_file *file, const char *element, const char **attributes)
{
    if (strcmp(element, "VTKFile") != 0)
        return vf_fail(VF_ERROR_INPUT,
                       "this is XML with the root <%.40s>, but of XML only VTK's "
                       ".vti, .pvti and .pvd are read",
                       element);
    const char *type = vf_xml_attribute(attributes, "type", ""),
               *packer = vf_xml_attribute(attributes, "compressor", "");
    const int kind = PLACE_AMONG(type, "ImageData", "PImageData", "Collection");
    const char *suffix = (const char *[]){"", " (VTU)", " (VTP)", " (VTR)", " (VTS)", " (VTM)"}
        [1 + PLACE_AMONG(type + (*type == 'P' && type[1] != 'o'), "UnstructuredGrid", "PolyData",
                         "RectilinearGrid", "StructuredGrid", "vtkMultiBlockDataSet")];
    if (kind < 0)
        return vf_fail(VF_ERROR_INPUT,
                       "this is XML VTK of type %.40s%s, but only ImageData is read "
                       "(.vti, .pvti, .pvd); resample it to an image",
                       type, suffix);
    const int compressor = PLACE_AMONG(packer, "", "vtkZLibDataCompressor", "vtkLZ4DataCompressor",
                                       "vtkLZMADataCompressor");
    if (compressor < 0)
        return vf_fail(VF_ERROR_INPUT, "%.40s is unknown; zlib, LZ4 and LZMA are read", packer);
    file->kind = (vf_xml_kind)kind;
    file->compressor = (vf_xml_compressor)compressor;
    file->big_endian = strcmp(vf_xml_attribute(attributes, "byte_order", ""), "BigEndian") == 0;
    file->count_bytes =
        strcmp(vf_xml_attribute(attributes, "header_type", ""), "UInt64") == 0 ? 8 : 4;
    return VF_OK;
}

static vf_status start_piece(vf_xml_file *file, const char **attributes)
{
    vf_xml_piece *pieces = vf_grow_list(file->pieces, file->piece_count, sizeof *pieces);
    if (!pieces)
        return vf_out_of_memory();
    file->pieces = pieces;
    vf_xml_piece *piece = &pieces[file->piece_count++];
    *piece = (vf_xml_piece){.file = strdup(vf_xml_attribute(attributes, "Source", ""))};
    return piece->file ? vf_xml_integers(attributes, "Extent", "", 6, piece->extent)
                       : vf_out_of_memory();
}

/* Where to keep an array, or NULL. The first piece, or the list in a .pvti, offers the choice. */
static vf_xml_array *place_for(xml_parser *parser, const char *name, int64_t components)
{
    vf_xml_file *file = parser->file;
    const bool on_cells = parser->section == CELL_DATA, image = file->kind == VF_XML_IMAGE;
    if (parser->section == FIELD_DATA)
        return vf_vtk_names_time(name, file->time.found) ? &file->time : NULL;
    if (parser->section == OUTSIDE || (image && file->piece_count == 0))
        return NULL;
    vf_xml_array *place = image ? &file->pieces[file->piece_count - 1].array : &file->chosen;
    if (image && file->piece_count > 1)
        return on_cells == file->on_cells && !place->found &&
                       strcmp(name, parser->source->array) == 0
                   ? place
                   : NULL;
    /* ParaView adds vtkGhostType to the pieces of its own accord. */
    if (strcmp(name, "vtkGhostType") == 0 ||
        !vf_source_offer_channels(parser->source, name, components))
        return NULL;
    file->on_cells = on_cells;
    return place;
}

static vf_status start_array(xml_parser *parser, const char **attributes)
{
    /* In the order of vf_type. */
    const int type =
        PLACE_AMONG(vf_xml_attribute(attributes, "type", ""), "Float32", "Float64", "Float16",
                    "Int8", "UInt8", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64");
    const char *name = vf_xml_attribute(attributes, "Name", ""),
               *format = vf_xml_attribute(attributes, "format", "ascii");
    const int place = PLACE_AMONG(format, "ascii", "binary", "appended");
    vf_xml_array array = {.found = true, .type = (vf_type)type, .format = (vf_xml_format)place};
    parser->array_depth = parser->depth;
    if (type < 0 || type == VF_FLOAT16)
        return VF_OK;
    if (place < 0)
        return vf_fail(VF_ERROR_INPUT, "an array cannot have the format '%.40s'", format);
    TRY(vf_xml_integers(attributes, "NumberOfComponents", "1", 1, &array.components));
    vf_xml_array *kept = place_for(parser, *name ? name : VF_NO_NAME, array.components);
    if (!kept)
        return VF_OK;
    if (array.format == VF_XML_APPENDED)
        TRY(vf_xml_integers(attributes, "offset", "0", 1, &array.begin));
    else
        parser->unplaced = kept;
    *kept = array;
    if (kept != &parser->file->time && !parser->file->chosen.found)
        parser->file->chosen = array;
    return VF_OK;
}

static vf_status start(xml_parser *parser, const char *element, const char **attributes)
{
    vf_xml_file *file = parser->file;
    if (parser->depth == 1)
        return start_file(file, element, attributes);
    const char *plain = element + (file->kind == VF_XML_PARALLEL_IMAGE && *element == 'P');
    const int opened = PLACE_AMONG(plain, "PointData", "CellData", "FieldData");
    if (opened >= 0)
        parser->section = (section)(POINT_DATA + opened);
    if (strcmp(plain, "DataArray") == 0)
        return start_array(parser, attributes);
    if (strcmp(element, "Piece") == 0)
        return start_piece(file, attributes);
    if (strcmp(plain, "ImageData") == 0) {
        TRY(vf_xml_reals(attributes, "Origin", "0 0 0", 3, parser->source->origin));
        TRY(vf_xml_reals(attributes, "Spacing", "1 1 1", 3, parser->source->spacing));
        return vf_xml_integers(attributes, "WholeExtent", "", 6, file->extent);
    }
    if (strcmp(element, "DataSet") == 0) {
        double time = 0;
        TRY(vf_xml_reals(attributes, "timestep", "0", 1, &time));
        return vf_add_frame(&file->frames, vf_xml_attribute(attributes, "file", ""), time);
    }
    if (strcmp(element, "AppendedData") == 0) { /* what follows need not be XML */
        file->appended_base64 = strcmp(vf_xml_attribute(attributes, "encoding", ""), "raw") != 0;
        file->appended = parser->tag_end;
    }
    return VF_OK;
}

static bool is_blank(const vf_source *source, int64_t begin, int64_t end)
{
    char text[INDENT_BYTES + 1] = "";
    return end <= begin ||
           (end - begin <= INDENT_BYTES && vf_read_at(source->file, begin, end - begin, text) &&
            !text[strspn(text, " \t\r\n")]);
}

/* The values are the first text in the array's element, which may also hold other elements. */
static void pass_tag(xml_parser *parser)
{
    const int64_t begin = XML_GetCurrentByteIndex(parser->expat) + parser->skipped;
    if (parser->unplaced && parser->depth == parser->array_depth &&
        !is_blank(parser->source, parser->tag_end, begin)) {
        parser->unplaced->begin = parser->tag_end;
        parser->unplaced->end = begin;
        parser->unplaced = NULL;
    }
    parser->tag_end = begin + XML_GetCurrentByteCount(parser->expat);
}

static bool is_done(const xml_parser *parser)
{
    return parser->status != VF_OK || parser->file->appended;
}

static void on_start(void *state, const char *element, const char **attributes)
{
    xml_parser *parser = state;
    if (is_done(parser))
        return;
    pass_tag(parser);
    parser->depth++;
    if (!parser->array_depth)
        parser->status = start(parser, element, attributes);
}

static void on_end(void *state, const char *element)
{
    xml_parser *parser = state;
    (void)element;
    pass_tag(parser);
    if (parser->depth-- == parser->array_depth) {
        parser->array_depth = 0;
        parser->unplaced = NULL;
    }
}

/* Finding the next tag is many times faster than parsing the text before it. */
static void skip_values(xml_parser *parser)
{
    vf_scanner *scanner = &parser->scanner;
    const int64_t begin = vf_scanner_offset(scanner);
    if (!parser->array_depth || parser->depth != parser->array_depth || begin != parser->tag_end)
        return;
    const char *text = NULL;
    int64_t bytes = 0;
    while ((bytes = vf_scanner_until(scanner, '<', &text)) > 0 && text[bytes - 1] != '<')
        continue;
    vf_scanner_seek(scanner, vf_scanner_offset(scanner) - (bytes > 0));
    parser->skipped += vf_scanner_offset(scanner) - begin;
}

static vf_status feed(xml_parser *parser)
{
    XML_SetUserData(parser->expat, parser);
    XML_SetElementHandler(parser->expat, on_start, on_end);
    for (int64_t bytes = 1; bytes > 0 && !is_done(parser); skip_values(parser)) {
        const char *text = NULL;
        bytes = vf_scanner_until(&parser->scanner, '>', &text);
        if (!XML_Parse(parser->expat, text, (int)bytes, bytes == 0) && !is_done(parser))
            return vf_fail(VF_ERROR_INPUT, "the XML is damaged or truncated: %s after byte %lld",
                           XML_ErrorString(XML_GetErrorCode(parser->expat)),
                           (long long)parser->tag_end);
    }
    TRY(parser->status);
    if (!parser->file->appended)
        return VF_OK;
    vf_scanner_seek(&parser->scanner, parser->file->appended);
    int byte = ' ';
    while (byte >= 0 && vf_is_blank((char)byte))
        byte = vf_scanner_byte(&parser->scanner);
    parser->file->appended = vf_scanner_offset(&parser->scanner);
    return byte == '_' ? VF_OK
                       : vf_fail(VF_ERROR_INPUT, "the appended data is damaged or truncated");
}

vf_status vf_xml_parse(vf_source *source, vf_xml_file *file)
{
    xml_parser *parser = malloc(sizeof *parser);
    if (!parser)
        return vf_out_of_memory();
    memset(parser, 0, offsetof(xml_parser, scanner.text));
    parser->source = source;
    parser->file = file;
    parser->scanner.file = source->file;
    parser->scanner.file_bytes = source->file_bytes;
    parser->expat = XML_ParserCreate("UTF-8");
    const vf_status status = parser->expat ? feed(parser) : vf_out_of_memory();
    XML_ParserFree(parser->expat);
    free(parser);
    return status;
}

void vf_xml_release(vf_xml_file *file)
{
    for (int64_t i = 0; i < file->piece_count; i++)
        free(file->pieces[i].file);
    free(file->pieces);
    vf_frame_list_release(&file->frames);
}
