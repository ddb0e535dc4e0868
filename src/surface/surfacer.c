/* Makes and destroys surfacers. */
#include "surfacer.h"

#include <stdlib.h>

/* Floats keep 24 bits, and vertices on one edge of a site must stay apart in them. */
#define MOST_REACH 0x1p20
#define LEAST_MARGIN 0x1p-12

static void place_lattice(vf_surfacer *s)
{
    const vf_tracker_config *field = &s->config.field;
    vf_surface_args *a = &s->args;
    for (int k = 0; k < field->dim; k++) {
        const int axis = k == field->dim - 1 ? 2 : k;
        const double spacing = field->spacing[k], origin = s->config.origin[k];
        /* A droplet that is put together may stick out of a periodic box. */
        const double reach =
            fabs(origin) / spacing + (double)field->size[k] * (field->periodic[k] ? 2 : 1);
        if (!(reach <= MOST_REACH && spacing >= 1e-30 && spacing <= 1e30))
            VF_DEVICE_FAIL(s->device, VF_ERROR_INPUT,
                           "with the origin %g and the spacing %g along %c, vertices in single "
                           "precision cannot tell the sites apart; they must stay within 2^20 "
                           "spacings of zero, so use lattice units or a smaller field",
                           origin, spacing, "xyz"[k]);
        a->origin[axis] = origin;
        a->spacing[axis] = spacing;
        a->per_spacing[axis] = (float)(field->spacing[0] / spacing);
        s->reach = fmax(s->reach, reach);
    }
    a->margin = (float)fmax(LEAST_MARGIN, s->reach / MOST_REACH / 4);
}

static void agree_on_config(vf_surfacer *s)
{
    const vf_surface_config *c = &s->config;
    const double mine[] = {
        c->origin[0],       c->origin[1],        c->field.dim == 3 ? c->origin[2] : 0,
        c->without_normals, c->without_measures, c->mesh_areas};
    const int terms = sizeof mine / sizeof *mine;
    const double *all = vf_gather(&s->tracker->ranks, mine, sizeof mine);
    for (int i = terms; all && i < terms * s->tracker->ranks.size; i++)
        if (all[i] != all[i % terms])
            VF_DEVICE_FAIL(s->device, VF_ERROR_INPUT, "ranks 0 and %d have different configs",
                           i / terms);
}

static vf_status set_up(vf_surfacer *s, const vf_surface_config *config)
{
    vf_tracker *t = s->tracker;
    s->device = vf_enter(t->context);
    s->config = *config;
    s->config.field = t->config;
    s->watch = (vf_stopwatch){.device = s->device, .on = config->time_kernels};
    if (t->of_points)
        VF_DEVICE_FAIL(s->device, VF_ERROR_INPUT, "a surface needs a field, but the size is zero");
    place_lattice(s);
    agree_on_config(s);
    vf_cell_case cases[VF_CASES];
    vf_derive_cases(t->config.dim, !t->config.face_connectivity, cases);
    s->args.cases = vf_upload(s->device, &s->buffers.cases, cases, sizeof cases);
    vf_wait(s->device);
    vf_all_well(&t->ranks);
    return vf_leave(t->context);
}

vf_status vf_surfacer_create(vf_context *context, const vf_surface_config *config,
                             vf_surfacer **surfacer)
{
    if (surfacer)
        *surfacer = NULL;
    if (!context)
        return vf_fail(VF_ERROR_INPUT, "a surfacer needs a context");
    vf_surfacer *s = calloc(1, sizeof *s);
    vf_status status = s ? VF_OK : vf_fail(VF_ERROR_MEMORY, "too little memory for a surfacer");
    if (!config || !surfacer)
        status = vf_fail(VF_ERROR_INPUT, "a surfacer needs a config and a place to be put");
    status = vf_agree(context->exchange, status);
    if (status != VF_OK || !s || !config || !surfacer) {
        free(s);
        return status;
    }
    vf_tracker_config field = config->field;
    field.neighbours = VF_NEIGHBOURS_DELAUNAY;
    field.time_stages = false;
    status = vf_tracker_create(context, &field, &s->tracker);
    if (status == VF_OK)
        status = set_up(s, config);
    if (status == VF_OK)
        *surfacer = s;
    else
        vf_surfacer_destroy(s);
    return status;
}

void vf_surfacer_destroy(vf_surfacer *s)
{
    if (s && s->tracker) {
        vf_context *context = s->tracker->context;
        vf_release_all(vf_enter(context), &s->buffers, sizeof s->buffers);
        vf_release_all(&context->host, &s->host, sizeof s->host);
        vf_leave(context);
        vf_tracker_destroy(s->tracker);
    }
    free(s);
}

void vf_surfacer_slab(const vf_surfacer *s, int64_t *first, int64_t *count)
{
    vf_tracker_slab(s ? s->tracker : NULL, first, count);
}

vf_status vf_surfacer_put_mask(vf_surfacer *s, const vf_field *mask)
{
    return s ? vf_tracker_put_mask(s->tracker, mask)
             : vf_fail(VF_ERROR_INPUT, "a mask needs a surfacer");
}

vf_status vf_surfacer_shear(vf_surfacer *s, double xy, double xz, double yz)
{
    return s ? vf_tracker_shear(s->tracker, xy, xz, yz)
             : vf_fail(VF_ERROR_INPUT, "shear needs a surfacer");
}
