/* A scene file, whose keys are the options of `render` and whose sections are their headings. */
#ifndef VF_CLI_RENDER_SCENE_H
#define VF_CLI_RENDER_SCENE_H

#include "cli/options.h"

typedef struct {
    cli_arguments arguments; /* the command line's, and then the file's */
    const char *path;        /* of the file, or NULL */
    struct {
        int line; /* 0 if the file lacks the key */
        char *text;
    } keys[CLI_MAX_OPTIONS];
} render_scene;

/** Close the scene even after a failure. */
vf_status render_scene_open(const cli_arguments *arguments, render_scene *scene);
void render_scene_close(render_scene *scene);

/** Gives a copy of `text` to a key that has no value yet. */
vf_status render_scene_suggest(render_scene *scene, const char *name, const char *text);

/** Returns `status`. If its message begins with an option that the file gave, it gets the line. */
vf_status render_scene_blame(const render_scene *scene, vf_status status);

#endif
