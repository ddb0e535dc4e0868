/* What a scene draws: a field, a run, or both. */
#ifndef VF_CLI_RENDER_DATA_H
#define VF_CLI_RENDER_DATA_H

#include "cli/field.h"
#include "cli/render/labels.h"
#include "cli/render/scene.h"
#include "cli/sample_requests.h"
#include "view/view.h"
#include "voroflip_render.h"

typedef struct {
    int dim;
    int64_t first_frame, last_frame; /* counted as the run does, if there is one */

    bool has_field, labelled, below;
    cli_matches inputs;
    cli_field field;
    int64_t every; /* the field's frames for each of the run's */
    render_labels labels;

    bool has_run;
    vf_run run;
    vf_view *view;
} render_data;

/** What the values of a field suggest. */
typedef struct {
    double range[2];  /* without outliers */
    double threshold; /* Otsu's, unless it was given */
    bool sharp;       /* droplets end within one site, so their surfaces would show steps */
    bool thin;        /* they are no more than two sites thick, so a blur would erase them */
} render_levels;

/** Gives the scene the run's settings for reading its field, and makes the field's files its
 *  operands. Borrows the context. The data must not move. Close it even after a failure.
 * Collective. */
vf_status render_data_open(render_scene *scene, const vf_exchange *exchange, vf_context *context,
                           render_data *data);
void render_data_close(render_data *data);

/** Sets the dimension, the sites and a box that holds both frames. */
vf_status render_data_measure(render_data *data, const int64_t frames[2], vf_render_config *config);

/** levels.c. Looks at two frames, each rank at its slab. `threshold` is NaN if it is to be found.
 * Collective. */
vf_status render_find_levels(render_data *data, const int64_t frames[2], double threshold,
                             render_levels *levels);

/** Gives the renderer the whole of a frame of the field. */
vf_status render_data_load(render_data *data, int64_t frame, vf_renderer *renderer);

#endif
