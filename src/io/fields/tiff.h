/* The parts of the TIFF reader. */
#ifndef VF_IO_FIELDS_TIFF_H
#define VF_IO_FIELDS_TIFF_H

#include "io/fields/block_window.h"
#include "io/fields/formats.h"

#include <tiffio.h>

/** What all pages must share. Every member is an int64_t, so two compare as bytes. */
typedef struct {
    int64_t width, height, samples, bits, sample_format;
    int64_t block_width, block_height; /* of a strip or tile */
    int64_t tiled, planar;
} vf_tiff_layout;

typedef struct {
    int64_t directory;
    int64_t plain; /* where its samples lie as they would in memory, or 0 */
} vf_tiff_page;

enum { VF_TIFF_T, VF_TIFF_Z, VF_TIFF_C, VF_TIFF_AXES };

/** How pages make up times, slices and channels. */
typedef struct {
    int64_t length[VF_TIFF_AXES], stride[VF_TIFF_AXES];
    bool is_volume;     /* if it has no times, the slices are known to be z */
    bool contiguous;    /* pages that have no directory follow the first in the file */
    double interval;    /* between times, or 0 */
    double first_array; /* its pages, where arrays of three unnamed axes may follow each other */
} vf_tiff_stack;

/** A handle for one thread. */
typedef struct {
    TIFF *tiff;
    int64_t directory;
    bool gives_differences; /* from the sample before, which libtiff has been told to leave */
    char error[VF_NAME_BYTES];
} vf_tiff_handle;

typedef struct {
    const vf_source *source; /* the one that reads the samples */
    vf_tiff_layout layout;
    vf_tiff_stack stack;
    int64_t first_page; /* of the chosen channel */
    vf_tiff_page *pages;
    int64_t page_count;
    bool big_endian;
    vf_tiff_handle **handles;
    int handle_count;
    vf_block_window window;
} vf_tiff;

/** Makes sure that there are `count` handles, opened or not. */
vf_status vf_tiff_reserve_handles(vf_tiff *file, int count);
vf_status vf_tiff_open_handle(const vf_source *source, vf_tiff_handle *handle);
vf_status vf_tiff_fail(const vf_tiff_handle *handle);

/** Reads what ImageJ, OME or tifffile wrote into the first page's description. Leaves `stack`
 *  alone if it says nothing, and may set the source's spacing. */
vf_status vf_tiff_read_description(vf_source *source, TIFF *tiff, vf_tiff_stack *stack);

/** The `read` of a source whose rows hold all samples of each pixel. */
vf_status vf_tiff_read(vf_source *source, int64_t first_row, int64_t rows, void *values);

static inline int64_t vf_tiff_plane_samples(const vf_tiff_layout *layout)
{
    return layout->planar ? 1 : layout->samples;
}

/** Bytes in a row of a strip or tile, as libtiff gives it. */
static inline int64_t vf_tiff_packed_row(const vf_tiff_layout *layout)
{
    return (layout->block_width * vf_tiff_plane_samples(layout) * layout->bits + 7) / 8;
}

/** Whether those bytes are whole pixels, in values of a type that fields have. */
static inline bool vf_tiff_is_unpacked(const vf_tiff_layout *layout)
{
    return !layout->planar && layout->bits >= 8 && (layout->bits & (layout->bits - 1)) == 0;
}

#endif
