/* What the parts of the renderer share. */
#ifndef VF_RENDER_RENDERER_H
#define VF_RENDER_RENDERER_H

#include "context.h"
#include "render/picture.h"

struct vf_renderer {
    vf_context *context;
    vf_render_config config; /* with its defaults filled in, and without its pointers */
    double unit;             /* the scene's unit of length, in the units of the box */
    double extent[3];        /* of the box, in the scene's units */
    vf_picture picture;

    int64_t rows, rows_put; /* of the field */
    size_t texture_bytes;

    int64_t rod_count;
    vf_vec rod_low, rod_high; /* round their surfaces */
    double rod_size;          /* a mean that leans to the largest */
    bool rods_listed;

    struct {
        vf_buffer codes, spare_codes, values, fluid;
        vf_buffer leaps, spare_leaps, cover, spare_cover;
        vf_buffer transfer, tones;
        vf_buffer rods, offsets, starts;
        vf_sorter pairs;
        vf_buffer pixels, edges, rays, count;
    } buffers;
    double ms[VF_RENDER_STAGES];
};

/* config.c */

/* Checks the config, and takes from it all that needs no device. */
vf_status vf_configure_renderer(vf_renderer *renderer, const vf_render_config *config);

/* colours.c */

bool vf_is_colour(const float colour[3]);
vf_vec vf_linear_colour(const float colour[3]);
/* Where a value lies among the codes, before rounding. */
double vf_code_of(const vf_render_config *config, double value);
/* Puts the tables of tones and of the transfer function on the device. */
void vf_load_colours(vf_renderer *renderer, const vf_stop *stops, int count);

/* field.c */

void vf_reserve_field(vf_renderer *renderer);
void vf_release_texture(vf_renderer *renderer);

/* shapes.c */

/* Makes the grid of shapes fit a picture whose pixels have this size. */
void vf_list_shapes(vf_renderer *renderer, float pixel);

/* camera.c */

/* `pixel` gets the size of a pixel at the point that the camera looks at. */
vf_status vf_aim(const vf_renderer *renderer, const vf_camera *camera, int width, int height,
                 vf_lens *lens, float *pixel);

/* renderer.c */

/* With `time_kernels`, a stage gets the time since the latest of these calls. */
void vf_start_clock(vf_renderer *renderer);
void vf_clock_stage(vf_renderer *renderer, vf_render_stage stage);

#endif
