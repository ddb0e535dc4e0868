/* Fields for tests: their geometry and what they hold. */
#ifndef TEST_FIELDS_H
#define TEST_FIELDS_H

#include "clouds.h"

typedef struct {
    vf_tracker_config config; /* size[2] is 1 in 2D */
    int64_t sites;
    float *values;
    uint8_t *mask;   /* or NULL */
    double shear[3]; /* xy, xz and yz, each of at most half a period */
} field;

/* All zero, with a threshold of 0.5. Release with field_free. */
field field_make(vf_tracker_config config);
void field_free(field *grid);

/* Random sizes up to `most`, and random ends, connectivity and spacing. */
vf_tracker_config random_geometry(int dim, int64_t most);

/* The number of a site, with periodic axes wrapped, or -1 beyond an end. */
int64_t site_number(const vf_tracker_config *config, const int64_t site[3]);
/* The same across sheared seams. `site` is replaced by its place in the field. */
int64_t field_wrap(const field *grid, int64_t site[3]);
void site_coordinates(const vf_tracker_config *config, int64_t number, int64_t site[3]);
void field_set(field *grid, int64_t x, int64_t y, int64_t z, float value);
vf_box field_box(const vf_tracker_config *config);
vf_box sheared_box(const field *grid);
/* Gives each pair of periodic axes a random offset, or none. */
void field_shear_at_random(field *grid);
void field_give_shear(const field *grid, vf_tracker *tracker);

void field_clear(field *grid);
/* Sets each site with that probability, and clears the others. */
void field_sprinkle(field *grid, double probability);
/* The probability at which sprinkled clusters begin to percolate. */
double percolation_threshold(const vf_tracker_config *config);
/* Clears the field and draws a ball round each point. */
void field_draw_balls(field *grid, const cloud *centres, double radius);
/* Fills blocks with labels from 1 to `most`, or with 0, and then changes a few single sites. */
void field_draw_labels(field *grid, int most);
/* Clears the field and draws balls that overlap, with a few holes. */
void field_draw_lumps(field *grid, double radius);
/* Adds a thread that advances along `axis` for `length` sites and winds round the other axes. */
void field_draw_helix(field *grid, int axis, int64_t length);
/* Makes a few random blocks and single sites solid. */
void field_add_obstacles(field *grid);

/* Creates a tracker and gives it this rank's slab of the mask. */
vf_tracker *field_tracker(vf_context *context, const field *grid);
/* This rank's slab of `values`, which has the size of the whole field. */
vf_field field_slab(const vf_tracker *tracker, const vf_tracker_config *config, const void *values,
                    vf_type type);

#endif
