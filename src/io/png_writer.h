/* Saves pictures as PNG files, on threads of its own, while the caller draws the next. */
#ifndef VF_IO_PNG_WRITER_H
#define VF_IO_PNG_WRITER_H

#include "voroflip.h"

typedef struct {
    int width, height;
    int threads;
    int level; /* of compression, from 1 to 12 */
    bool overwrite;
} vf_png_config;

typedef struct vf_png_writer vf_png_writer;

/** Close the writer even after a failure. */
vf_status vf_png_writer_open(const vf_png_config *config, vf_png_writer **writer);

/** Waits for room for a picture, of three bytes a pixel. Fails if an earlier one was not saved. */
vf_status vf_png_writer_borrow(vf_png_writer *writer, uint8_t **pixels);

/** Begins to save the picture that was borrowed last. The file appears whole or not at all. */
vf_status vf_png_writer_save(vf_png_writer *writer, const char *path);

/** Waits for all files. Returns `status`, or if that is VF_OK, the first failure to save. */
vf_status vf_png_writer_close(vf_png_writer *writer, vf_status status);

#endif
