/* A frame that is stored in pieces, each a box of sites. */
#ifndef VF_IO_FIELDS_MOSAIC_H
#define VF_IO_FIELDS_MOSAIC_H

#include "io/fields/formats.h"

/** Sites from `low` on, x first. */
typedef struct {
    int64_t low[3], size[3];
} vf_site_box;

typedef struct {
    vf_site_box box;
    int64_t number;    /* the format's own */
    vf_source *source; /* while it is open */
} vf_piece;

/** Makes a source of the piece's size and the whole's type. The mosaic closes it. */
typedef vf_status vf_piece_opener(vf_source *whole, vf_piece *piece);

/** The first member of the format's state. */
typedef struct {
    vf_piece_opener *open;
    vf_piece *pieces;
    int64_t count;
    char *scratch;
    int64_t scratch_bytes;
} vf_mosaic;

/** Pieces may overlap, and may reach beyond the frame. An empty one is left out. */
vf_status vf_mosaic_add(vf_mosaic *mosaic, vf_site_box box, int64_t number);
void vf_mosaic_release(vf_mosaic *mosaic);

/** Makes the source, whose shape is set, read the pieces. Only those that it needs are opened. */
vf_status vf_use_mosaic(vf_source *source, vf_piece_opener *open);

/** Sets the axes and shape. A box that is one site thick in z is 2D. */
void vf_source_set_size(vf_source *source, const int64_t size[3]);

#endif
