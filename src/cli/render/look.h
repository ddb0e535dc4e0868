/* How a scene's field looks: its transfer function, surface and quality. */
#ifndef VF_CLI_RENDER_LOOK_H
#define VF_CLI_RENDER_LOOK_H

#include "cli/render/data.h"
#include "cli/render/lists.h"

typedef struct {
    vf_render_config config;
    float background[3];
    render_list colours, opacity;
    vf_stop *stops;
} render_look;

/** Fills in the rest of a config that has its box. `droplets` counts those of the run, and is 0
 *  with none. Close the look even after a failure. Collective. */
vf_status render_choose_look(const cli_arguments *arguments, render_data *data,
                             const int64_t frames[2], int64_t droplets, render_look *look);
void render_look_close(render_look *look);

#endif
