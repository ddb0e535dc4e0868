/* The shapes that a scene draws into its pictures: the box, and what a run found. */
#ifndef VF_CLI_RENDER_MARKS_H
#define VF_CLI_RENDER_MARKS_H

#include "cli/options.h"
#include "view/view.h"
#include "voroflip_render.h"

typedef struct {
    const vf_render_config *config;
    vf_view *view;    /* or NULL */
    int64_t droplets; /* in the frame that sets the sizes */
    double spacing;   /* of those */
    double pixel;     /* its size, roughly */
    double weight;
    unsigned shown;

    vf_shape *shapes;
    int64_t count, room;
    bool out_of_memory;
} render_marks;

/** Sizes the marks for a frame of the run, in pictures whose pixels have about that size.
 *  Borrows the config and the view. Close the marks even after a failure. */
vf_status render_marks_open(const cli_arguments *arguments, const vf_render_config *config,
                            vf_view *view, int64_t frame, double pixel, render_marks *marks);
void render_marks_close(render_marks *marks);

vf_status render_marks_load(render_marks *marks, int64_t frame, vf_renderer *renderer);

#endif
