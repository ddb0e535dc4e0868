/* Pictures of a field, with rods and balls drawn in: ray casting in 3D, and flat pictures in 2D.
 *
 * Zero means "default" in every struct. Colours are sRGB, from 0 to 1. No call here is collective:
 * a rank that draws holds the whole field. docs/render.md describes the optical model. */
#ifndef VOROFLIP_RENDER_H
#define VOROFLIP_RENDER_H

#include "voroflip.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    VF_RENDER_MAX_SIDE = 16384, /* pixels along a picture, and sites along an axis in 3D */
    VF_RENDER_MAX_SMOOTH = 8,
    VF_RENDER_MAX_ANTIALIAS = 8
};

/** A point of a transfer function, which is linear between its stops and level beyond them. */
typedef struct {
    double value;
    float colour[3];
    float opacity; /* of a layer one site thick, from 0 to 1; unused in 2D */
} vf_stop;

typedef enum { VF_TRILINEAR = 0, VF_TRICUBIC } vf_sampling;

typedef struct {
    int dim;                /* 2 or 3 */
    int64_t size[3];        /* sites along each axis; all zero to draw shapes alone */
    double low[3], high[3]; /* the box that the sites fill; default -0.5 to size - 0.5 */
    /* The part of that box in which the field is drawn. An axis with equal ends is not cut. */
    double cut_low[3], cut_high[3];

    double range[2]; /* the values that matter, lower first; required with a field */
    bool below;      /* the droplets hold the low values, so NaN counts as high */
    double smooth;   /* the deviation of a Gaussian blur of the field, in sites; 3D */

    /* In rising order, and copied. With none, 2D is white to blue over `range`, and 3D is clear. */
    const vf_stop *stops;
    int stop_count;

    /* A surface where the field equals `threshold`, in 3D. With no stops and no opacity, it is an
     * opaque blue one in the middle of `range`. */
    double threshold;
    float surface_opacity; /* seen face on, from 0 to 1 */
    float surface_colour[3];

    const float *background; /* three values, copied; default white */
    vf_sampling sampling;
    double step;    /* between samples on a ray, in sites, from 0.05 to 4; default 1 */
    int antialias;  /* a pixel on an edge is the mean of this many rays squared; default 2 */
    bool unlit;     /* no shading */
    bool no_shadow; /* no darkening of hollows in an opaque surface */

    /* For checks and benchmarks. */
    bool no_skipping, no_early_end, time_kernels;
} vf_render_config;

/** It looks at the middle of the box, with z up; in 2D, y is up and only `zoom` and `pan` count. */
typedef struct {
    double azimuth;   /* degrees round z; at 0 it looks along +y, with x to the right */
    double elevation; /* degrees above the xy plane */
    double zoom;      /* default 1, at which the box fits the picture from every azimuth */
    double pan[3];    /* moves the point that it looks at, in the units of the box */
    double angle;     /* of view, from bottom to top, in degrees below 120; default 25 */
    bool orthographic;
} vf_camera;

/** A rod with round ends, in the units of the box, or a ball if its ends are equal. It is drawn
 *  about a pixel wide at least. In 2D, later shapes cover earlier ones. */
typedef struct {
    double from[3], to[3];
    double radius;
    double hole; /* 2D: the radius within which it is clear, as in a ring */
    float colour[3];
} vf_shape;

typedef enum {
    VF_RENDER_STORE = 0, /* sites to 16 bits */
    VF_RENDER_SMOOTH,
    VF_RENDER_TEXTURE,
    VF_RENDER_BRICKS, /* the map of empty space */
    VF_RENDER_SHADOW,
    VF_RENDER_SHAPES, /* their grid */
    VF_RENDER_CAST,   /* one ray for each pixel */
    VF_RENDER_EDGES,
    VF_RENDER_REFINE, /* more rays on the edges */
    VF_RENDER_COPY,   /* the picture, to the caller */
    VF_RENDER_STAGES
} vf_render_stage;

const char *vf_render_stage_name(vf_render_stage stage);

typedef struct vf_renderer vf_renderer;

/** Takes all the memory that the field needs, or fails and says how much that is. */
vf_status vf_renderer_create(vf_context *context, const vf_render_config *config,
                             vf_renderer **renderer);
void vf_renderer_destroy(vf_renderer *renderer);

/** Gives the next rows of the field, in order; `rows->rows` of 0 means all. Row 0 begins a new
 *  field. Sites are solid where `fluid`, in the same kind of memory and with no gaps, is 0; it may
 *  be NULL. Solid and NaN sites are grey in 2D, and background in 3D. */
vf_status vf_renderer_put(vf_renderer *renderer, const vf_field *rows, const uint8_t *fluid);

/** Replaces the shapes by a copy of these, which are in host memory. */
vf_status vf_renderer_set_shapes(vf_renderer *renderer, const vf_shape *shapes, int64_t count);

/** Writes `height` rows of `width` pixels, top first, of three bytes each: red, green and blue.
 *  They are complete when the call returns. `camera` may be NULL. */
vf_status vf_renderer_draw(vf_renderer *renderer, const vf_camera *camera, int width, int height,
                           uint8_t *pixels, vf_memory memory);

/** With `time_kernels`, the milliseconds that each stage has taken since the last such call. */
void vf_renderer_times(vf_renderer *renderer, double ms[VF_RENDER_STAGES]);

#ifdef __cplusplus
}
#endif

#endif
