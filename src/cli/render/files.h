/* The files that `render` writes: numbered pictures, and a movie of them. */
#ifndef VF_CLI_RENDER_FILES_H
#define VF_CLI_RENDER_FILES_H

#include "cli/options.h"

#include <limits.h>

typedef struct {
    char before[PATH_MAX], after[PATH_MAX]; /* the number, in a picture's path */
    bool numbered;
    int digits;
    int64_t frames;
    char movie[PATH_MAX]; /* empty if none is to be made */
    double rate;          /* its frames in a second */
    bool overwrite;
} render_files;

/** Reads --path, and the options of the movie. `frames` is left for the caller to set. */
vf_status render_name_files(const cli_arguments *arguments, render_files *files);

/** `path` has PATH_MAX bytes. */
vf_status render_picture_path(const render_files *files, int64_t frame, char *path);

/** Makes the folders, and fails if any file cannot be written, or must not be. */
vf_status render_clear_the_way(const cli_arguments *arguments, render_files *files);

/** movie.c. Without ffmpeg it says so, and empties `movie`. */
vf_status render_make_movie(render_files *files, const vf_exchange *exchange);

#endif
