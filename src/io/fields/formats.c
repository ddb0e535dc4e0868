/* Tells a file's format from its first bytes. */
#include "io/fields/formats.h"
#include "io/fields/ludwig_names.h"
#include "io/host.h"

#include <string.h>

enum { SAMPLE_BYTES = 1024, FIRST_USER_BLOCK = 512 };

#define BYTES(text) text, sizeof(text) - 1
#define HDF5_SIGNATURE "\211HDF\r\n\032\n"
#define READABLE "HDF5, NPY, NPZ, TIFF, PNG, VTK images, Ludwig's output and text"

typedef struct {
    const char *signature;
    size_t bytes;
    const char *name;
    vf_opener *open;    /* NULL for a format that we can only name */
    const char *remedy; /* for such a one */
} file_format;

static const char as_image[] = "save it as TIFF or PNG", unpack[] = "unpack it first";

static const file_format formats[] = {
    {BYTES(HDF5_SIGNATURE), "HDF5", .open = vf_hdf5_open},
    {BYTES("\223NUMPY"), "NPY", .open = vf_npy_open},
    {BYTES("PK\003\004"), "NPZ", .open = vf_npz_open},
    {BYTES("# vtk DataFile"), "legacy VTK", .open = vf_vtk_open},
    {BYTES("<VTKFile"), "XML VTK", .open = vf_vtk_xml_open},
    {BYTES("<?xml"), "XML VTK", .open = vf_vtk_xml_open},
    {BYTES("<!--"), "XML VTK", .open = vf_vtk_xml_open},
    {BYTES("\211PNG"), "PNG", .open = vf_png_open},
    {BYTES("II*\0"), "TIFF", .open = vf_tiff_open},
    {BYTES("MM\0*"), "TIFF", .open = vf_tiff_open},
    {BYTES("II+\0"), "BigTIFF", .open = vf_tiff_open},
    {BYTES("MM\0+"), "BigTIFF", .open = vf_tiff_open},
    {BYTES("\377\330\377"), "JPEG", .remedy = as_image},
    {BYTES("\0\0\0\014jP  "), "JPEG 2000", .remedy = as_image},
    {BYTES("GIF87a"), "GIF", .remedy = as_image},
    {BYTES("GIF89a"), "GIF", .remedy = as_image},
    {BYTES("P5\n"), "PGM", .remedy = as_image},
    {BYTES("RIFF"), "AVI or WebP", .remedy = as_image},
    {BYTES("ZISRAWFILE"), "CZI", .remedy = as_image},
    {BYTES("\332\316\276\012"), "ND2", .remedy = as_image},
    {BYTES("SIMPLE  ="), "FITS", .remedy = as_image},
    {BYTES("NRRD000"), "NRRD", .remedy = as_image},
    {BYTES("MATLAB 5.0"), "a MAT file of version 5 to 7", .remedy = "save it with -v7.3"},
    {BYTES("CDF\001"), "classic NetCDF", .remedy = "convert it with nccopy -k nc4"},
    {BYTES("CDF\002"), "classic NetCDF", .remedy = "convert it with nccopy -k nc4"},
    {BYTES("CDF\005"), "classic NetCDF", .remedy = "convert it with nccopy -k nc4"},
    {BYTES("\037\213"), "gzip", .remedy = unpack},
    {BYTES("BZh91AY"), "bzip2", .remedy = unpack},
    {BYTES("\3757zXZ"), "xz", .remedy = unpack},
    {BYTES("\050\265\057\375"), "Zstandard", .remedy = unpack}};

static bool has_hdf5_after_user_block(const vf_source *source)
{
    char found[sizeof HDF5_SIGNATURE - 1];
    for (int64_t offset = FIRST_USER_BLOCK; offset < source->file_bytes; offset *= 2)
        if (vf_read_at(source->file, offset, sizeof found, found) &&
            memcmp(found, HDF5_SIGNATURE, sizeof found) == 0)
            return true;
    return false;
}

static bool is_text(const char *sample, int64_t bytes)
{
    for (int64_t i = 0; i < bytes; i++)
        if ((unsigned char)sample[i] < '\t')
            return false;
    return true;
}

static const file_format text = {.name = "text", .open = vf_text_field_open};

/* NULL for binary data of no known kind. */
static const file_format *find_format(const vf_source *source)
{
    static const file_format ludwig = {.name = "Ludwig", .open = vf_ludwig_open};
    vf_ludwig_name name;
    if (vf_parse_ludwig_name(source->path, &name))
        return &ludwig;
    char sample[2 * SAMPLE_BYTES] = "";
    const int64_t bytes = vf_least(SAMPLE_BYTES, source->file_bytes);
    if (!vf_read_at(source->file, 0, bytes, sample))
        return NULL;
    const char *markup = sample + strspn(sample, "\xEF\xBB\xBF \t\r\n");
    for (const file_format *at = formats; at < formats + sizeof formats / sizeof *formats; at++)
        if (memcmp(*markup == '<' ? markup : sample, at->signature, at->bytes) == 0)
            return at;
    if (has_hdf5_after_user_block(source)) /* as MATLAB's are */
        return &formats[0];
    return is_text(sample, bytes) ? &text : NULL;
}

bool vf_has_array_format(const vf_source *source)
{
    if (vf_lent_array(source->path))
        return true;
    const file_format *format = find_format(source);
    return format && format != &text;
}

vf_status vf_open_any_format(vf_source *source)
{
    static const file_format raw = {.name = "raw binary", .open = vf_raw_open};
    if (vf_lent_array(source->path))
        return vf_lent_open(source);
    const file_format *format = source->options.raw ? &raw : find_format(source);
    if (!format)
        return vf_fail(VF_ERROR_INPUT,
                       "unknown format; fields are read from " READABLE " (in UTF-8, not UTF-16), "
                       "and from bare binary with %sraw, as in 64x64x32,float32,x-fastest",
                       vf_option_prefix(source));
    if (!format->open)
        return vf_fail(VF_ERROR_INPUT, "this is %s, but fields are read from " READABLE "; %s",
                       format->name, format->remedy);
    if (source->options.text && format != &text)
        return vf_fail(VF_ERROR_INPUT, "%stext is for text, but this is %s",
                       vf_option_prefix(source), format->name);
    source->format = format->name;
    return format->open(source);
}
