/* What the readers of the formats share. An `open` function fills in the source, and its failures
 * leave out the file's name, which vf_source_open puts in front. */
#ifndef VF_IO_FIELDS_FORMATS_H
#define VF_IO_FIELDS_FORMATS_H

#include "io/source.h"
#include "io/try.h"
#include "io/values.h"

typedef vf_status vf_opener(vf_source *source);

vf_opener vf_hdf5_open, vf_lent_open, vf_ludwig_open, vf_npy_open, vf_npz_open, vf_png_open,
    vf_raw_open, vf_text_field_open, vf_tiff_open, vf_vtk_open, vf_vtk_xml_open;

/** Opens the file with the reader of its format. */
vf_status vf_open_any_format(vf_source *source);
/** Whether the file's name or first bytes are those of a format other than text. */
bool vf_has_array_format(const vf_source *source);

/* ---- Sources within a source. Close them with vf_source_close, also after a failure. ---- */

/** A source with the parent's type and open file, and no reader yet. NULL if memory is short. */
vf_source *vf_source_new_part(const vf_source *parent);
/** The same for a file whose `name` is relative to the parent's folder. A failure names it. */
vf_status vf_source_open_beside(const vf_source *parent, const char *name, vf_source **part);
/** Puts the name of a source's file before the message if it is a failure and not the parent's. */
vf_status vf_name_part(const vf_source *part, vf_status status);
/** Hands the source's reader and shape down to a new `source->inner`. */
vf_status vf_source_wrap(vf_source *source);
/** Reads from a part, on the parent's threads. */
vf_status vf_read_part(const vf_source *parent, vf_source *part, int64_t first_row, int64_t rows,
                       void *values);
/** Makes the source read, and in the end close, another open file. */
void vf_source_replace_file(vf_source *source, int file, int64_t bytes);
/** Writes into PATH_MAX bytes the path of a file that the source's file names. */
vf_status vf_path_beside(const vf_source *source, const char *name, char *path);

/** Zeroed memory for the format's state, which is freed with the source, after `release`. */
void *vf_source_new_state(vf_source *source, size_t bytes);
/** Gives `items` room for one more than `count`. NULL, and `items` is kept, if memory is short. */
void *vf_grow_list(void *items, int64_t count, size_t item_bytes);

/* ---- The choice of array and channel ---- */

#define VF_NO_NAME "(no name)"

/** Lists an array of the file. True if it is the first to fit the options, and so the one. */
bool vf_source_offer(vf_source *source, const char *name);
/** The same in a format that knows vectors. One counts only if it is named or a channel is. */
bool vf_source_offer_channels(vf_source *source, const char *name, int64_t channels);
/** Call after the last offer. Fails, with the list, unless the options single out one array. */
vf_status vf_source_check_choice(vf_source *source);
/** For a format without names. Fails if the options name an array. */
vf_status vf_source_refuse_name(const vf_source *source);
/** "--mask-" or "--": how the options for this source start. */
const char *vf_option_prefix(const vf_source *source);

typedef enum { VF_VECTOR, VF_GREY_AND_ALPHA, VF_COLOUR } vf_channel_kind;

/** Sets `channels`, and `channel` to the one that the options ask for, or to VF_LUMINANCE. */
vf_status vf_choose_channel(vf_source *source, int64_t channels, vf_channel_kind kind);
/** Makes the source take its channel from `stored`, whose rows hold all channels of one site after
 *  another, and which then needs a reader. With one channel, `stored` is the source itself. */
vf_status vf_split_channels(vf_source *source, vf_source **stored);
/** Both of these for a bare array, whose last axis holds channels if the options name one. */
vf_status vf_split_last_axis(vf_source *source, vf_source **stored);

/* ---- Checks of what a header claims ---- */

/** Fails unless the axes, shape and type make a field whose bytes can be counted. */
vf_status vf_source_check_shape(const vf_source *source);
/** Fails if the file ends before `offset + bytes`. */
vf_status vf_source_check_extent(const vf_source *source, int64_t offset, int64_t bytes);

/* Deflate cannot shrink data more than 1032 times. For other methods this is a limit of ours. */
enum { VF_DEFLATE_RATIO = 1032, VF_ANY_RATIO = 1 << 15 };

/** Fails if `bytes` are more than `ratio` times the bytes `stored`. */
vf_status vf_check_packing(double bytes, int64_t stored, int ratio);
/** Fails if `bytes`, which must be held at once, are over half of the machine's memory. */
vf_status vf_check_held(double bytes);

/* ---- Values ---- */

/** Reads exactly `bytes` bytes. Sets no message, so that any thread may call it. */
bool vf_read_at(int file, int64_t offset, int64_t bytes, void *to);
/** The failure to return after vf_read_at has failed. */
vf_status vf_read_failed(void);
/** Reads values of the source's type on all its threads, and makes their byte order native. */
vf_status vf_read_values(const vf_source *source, int64_t offset, int64_t bytes, bool big_endian,
                         void *values);

/** True if the zlib stream gives exactly `bytes` bytes. Any thread may call it. */
bool vf_inflate(const void *from, size_t stored, void *to, size_t bytes);

/** Makes the source read plain values that start at `offset`, last axis fastest. */
vf_status vf_use_plain_values(vf_source *source, int64_t offset, bool big_endian);
/** The same with the first axis fastest, or the source's channels faster still. */
vf_status vf_use_fortran_values(vf_source *source, int64_t offset, bool big_endian);
/** The same for values that can only be read in order. `source->inner` gives them as rows of any
 *  length, and all are held in memory from the first read on. */
vf_status vf_use_fortran_stream(vf_source *source);

#endif
