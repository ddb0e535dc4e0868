/* One array in a file of any format, read a few rows at a time. No call is collective: each rank
 * opens the file for itself and reads only the rows that it needs. */
#ifndef VF_IO_SOURCE_H
#define VF_IO_SOURCE_H

#include "voroflip.h"

/* An open source has at most 4 axes. In its file, a fifth may hold channels. */
enum { VF_MAX_AXES = 5, VF_NAME_BYTES = 256, VF_LIST_BYTES = 1024, VF_SHAPE_TEXT_BYTES = 128 };

enum { VF_LUMINANCE = -1 };

typedef struct vf_particle_plan vf_particle_plan;

typedef struct {
    const char *array;  /* which array; NULL if the file should hold just one */
    const char *option; /* how the user names another: "--dataset", "--mask-dataset", ... Messages
                           name the options below with the same prefix. */
    int threads;
    /* Of the values that each site has, the one to read, from 0. In NPY, NPZ and HDF5 it makes the
     * last axis that of the channels. */
    bool has_channel;
    int channel;
    bool any_channel; /* without `has_channel`, take the first of a vector instead of refusing */
    const char *raw;  /* the layout of a file with no header, as --raw takes it, or NULL */
    const char *text; /* "matrix", "rows", or NULL if a text should show which it is */
    const vf_particle_plan *particles; /* if set, the file holds points to be spread so */
} vf_source_options;

typedef struct vf_source vf_source;

struct vf_source {
    const char *path; /* borrowed, like the texts of `options` */
    vf_source_options options;
    const char *format, *storage; /* in words, for people */
    char array[VF_NAME_BYTES];    /* empty in formats without names */
    char arrays[VF_LIST_BYTES];   /* the names of all that the file offers */
    char others[VF_LIST_BYTES];   /* its vectors, or with `has_channel` its scalars */
    bool is_image;                /* the format holds fields only, never a list of points */
    const char *note;             /* what the user should know about the values, or NULL */
    int channel;                  /* the one that is read, or VF_LUMINANCE */
    int channels;                 /* values at each site in the file, of which one is read */
    vf_type type;
    int axes;
    int64_t shape[VF_MAX_AXES]; /* x last, whatever the order on disk */
    int dim;                    /* 2 or 3 if the file says so, otherwise 0 */
    double spacing[3], origin[3];
    bool has_time; /* the file gives `time`; with several frames, `times` holds one for each */
    double time, *times;
    bool leading_time; /* set before the first read if the first axis is taken as time */

    bool is_plain; /* its rows lie in its file as in memory, from `plain_offset` on */
    int64_t plain_offset;

    /* For the formats. */
    int file, candidates;
    bool needs_choice, borrows_file;
    char *own_path;   /* set if another file named this one */
    vf_source *inner; /* what `read` draws on, or NULL */
    int64_t file_bytes;
    void *state;
    vf_status (*read)(vf_source *source, int64_t first_row, int64_t rows, void *values);
    void (*release)(void *state);
};

/** Tells the format from the file's first bytes, and checks that all of the array is there. */
vf_status vf_source_open(const char *path, const vf_source_options *options, vf_source **source);
void vf_source_close(vf_source *source);

/** False only for a file that can be read and starts like none of the formats of arrays. */
bool vf_is_array_file(const char *path);

/** Removes from a list of inputs those that are read along with another in it: Ludwig's metadata
 *  and the later parts of its frames. Goes by the names alone. Returns how many are left. */
int vf_drop_companion_files(const char **paths, int count);

/** Whether the options leave several arrays to choose from. Then gives the source's two lists. */
bool vf_source_needs_choice(const char *path, const vf_source_options *options,
                            char arrays[VF_LIST_BYTES], char others[VF_LIST_BYTES]);

/** Reads rows, numbered through all axes but the last, in native byte order. Forward is fastest. */
vf_status vf_source_read(vf_source *source, int64_t first_row, int64_t rows, void *values);

static inline int64_t vf_source_width(const vf_source *source)
{
    return source->shape[source->axes - 1];
}

static inline int64_t vf_source_row_bytes(const vf_source *source)
{
    return vf_source_width(source) * (int64_t)vf_type_size(source->type);
}

int64_t vf_source_rows(const vf_source *source);

static inline int64_t vf_source_bytes(const vf_source *source)
{
    return vf_source_rows(source) * vf_source_row_bytes(source);
}

/** Writes a shape as NumPy does, into VF_SHAPE_TEXT_BYTES of `text`, and returns `text`. */
const char *vf_shape_text(const int64_t *shape, int axes, char *text);

static inline int64_t vf_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t vf_most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif
