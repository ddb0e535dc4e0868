/* The parts of the reader of VTK's XML formats: .vti, .pvti and .pvd. */
#ifndef VF_IO_FIELDS_VTK_XML_H
#define VF_IO_FIELDS_VTK_XML_H

#include "io/fields/frames.h"
#include "io/fields/vtk_grid.h"

/* In the order of their names in vtk_xml_parser.c. */
typedef enum { VF_XML_IMAGE, VF_XML_PARALLEL_IMAGE, VF_XML_COLLECTION } vf_xml_kind;
typedef enum { VF_XML_ASCII, VF_XML_INLINE, VF_XML_APPENDED } vf_xml_format;
typedef enum { VF_XML_PLAIN, VF_XML_ZLIB, VF_XML_LZ4, VF_XML_LZMA } vf_xml_compressor;

typedef struct {
    bool found;
    vf_type type;
    int64_t components;
    vf_xml_format format;
    int64_t begin, end; /* of its text in the file; `begin` alone, in the appended data */
} vf_xml_array;

typedef struct {
    int64_t extent[6];
    vf_xml_array array;
    char *file; /* in a .pvti */
} vf_xml_piece;

/** What a file says, with only the chosen array kept. */
typedef struct {
    vf_xml_kind kind;
    vf_xml_compressor compressor;
    bool big_endian, on_cells, appended_base64;
    int count_bytes;  /* of each number in the header of an array */
    int64_t appended; /* where that data starts, or 0 */
    int64_t extent[6];
    vf_xml_array chosen, time;
    vf_xml_piece *pieces;
    int64_t piece_count;
    vf_frame_list frames; /* of a .pvd */
} vf_xml_file;

/** Fills a zeroed `file`, offers its arrays, and sets the source's origin and spacing. */
vf_status vf_xml_parse(vf_source *source, vf_xml_file *file);
void vf_xml_release(vf_xml_file *file);

/** Makes a source, whose type and shape are set, read an array. Checks what its header claims. */
vf_status vf_xml_use_array(vf_source *source, const vf_xml_file *file, const vf_xml_array *array);

#endif
