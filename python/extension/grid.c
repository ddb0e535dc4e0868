/* Particles to grid: one function lays the grid out, and another fills it. */
#include "core.h"

#include "io/try.h"
#include "voroflip_grid.h"

typedef struct {
    vf_context_config where;
    vf_grid_config config;
    py_array *coordinates, *masses, *radii;
} grid_job;

static int to_grid_config(PyObject *dict, void *config)
{
#define MEMBER(name, type) PY_MEMBER(vf_grid_config, name, type)
    static const py_member members[] = {MEMBER(dim, PY_INT),
                                        MEMBER(size, PY_INT64),
                                        MEMBER(origin, PY_DOUBLE),
                                        MEMBER(spacing, PY_DOUBLE),
                                        MEMBER(periodic, PY_BOOL),
                                        MEMBER(kernel, PY_INT),
                                        MEMBER(sigma, PY_DOUBLE),
                                        MEMBER(smoothness, PY_DOUBLE),
                                        MEMBER(type, PY_INT),
                                        MEMBER(xy, PY_DOUBLE),
                                        MEMBER(xz, PY_DOUBLE),
                                        MEMBER(yz, PY_DOUBLE),
                                        {0}};
#undef MEMBER
    *(vf_grid_config *)config = (vf_grid_config){0};
    return py_fill(dict, members, config);
}

/* Both functions take the same arguments, and then one of their own. */
static bool parse(PyObject *arguments, grid_job *job, int (*convert)(PyObject *, void *), void *own)
{
    return PyArg_ParseTuple(arguments, "O&O&O&O&O&O&", py_context_config, &job->where,
                            to_grid_config, &job->config, py_an_array, &job->coordinates,
                            py_an_array_or_none, &job->masses, py_an_array_or_none, &job->radii,
                            convert, own);
}

static vf_status describe_particles(const grid_job *job, vf_particles *particles)
{
    const vf_array *places = &job->coordinates->values;
    *particles = (vf_particles){.coordinates = places->data,
                                .masses = job->masses ? job->masses->values.data : NULL,
                                .radii = job->radii ? job->radii->values.data : NULL,
                                .type = places->type,
                                .memory = job->coordinates->memory,
                                .count = places->shape[0]};
    TRY(py_require_packed(job->coordinates, places->type, particles->count * job->config.dim));
    TRY(py_require_beside(job->masses, places->type, job->coordinates));
    return py_require_beside(job->radii, places->type, job->coordinates);
}

static vf_status fit(grid_job *job, const vf_box *box)
{
    vf_particles particles;
    vf_particle_extent extent = {0};
    vf_context *context = NULL;
    TRY(describe_particles(job, &particles));
    bool open = false;
    for (int axis = 0; axis < job->config.dim && axis < 3; axis++)
        open |= box->axis[axis] == VF_AXIS_OPEN;
    if (!open)
        return vf_grid_fit(box, NULL, &job->config);
    TRY(vf_context_create(&job->where, &context));
    const vf_status status = vf_extend_by_particles(context, job->config.dim, &particles, &extent);
    vf_context_destroy(context);
    return status == VF_OK ? vf_grid_fit(box, &extent, &job->config) : status;
}

static PyObject *fit_grid(PyObject *module, PyObject *arguments)
{
    grid_job job;
    vf_box box;
    if (!parse(arguments, &job, py_box, &box))
        return NULL;
    vf_status status = VF_OK;
    WITHOUT_GIL(status = fit(&job, &box));
    const py_named_values layout[] = {{"size", VF_INT64, 3, 0, job.config.size},
                                      {"origin", VF_FLOAT64, 3, 0, job.config.origin},
                                      {"spacing", VF_FLOAT64, 3, 0, job.config.spacing},
                                      {0}};
    return py_check(status) ? py_copy_all(layout) : NULL;
}

static vf_status fill(const grid_job *job, const py_array *out)
{
    const vf_grid_config *config = &job->config;
    vf_particles particles;
    vf_context *context = NULL;
    vf_gridder *gridder = NULL;
    TRY(describe_particles(job, &particles));
    TRY(py_require_field(out, config->dim, config->size));
    TRY(py_require_packed(out, config->type, py_array_count(out)));
    TRY(vf_context_create(&job->where, &context));
    vf_status status = vf_gridder_create(context, config, &gridder);
    if (status == VF_OK)
        status = vf_gridder_load(gridder, &particles);
    if (status == VF_OK)
        status = vf_gridder_rows(gridder, 0, py_array_count(out) / config->size[0],
                                 (void *)out->values.data, out->memory);
    vf_gridder_destroy(gridder);
    vf_context_destroy(context);
    return status;
}

static PyObject *fill_grid(PyObject *module, PyObject *arguments)
{
    grid_job job;
    py_array *out = NULL;
    if (!parse(arguments, &job, py_an_array, &out))
        return NULL;
    vf_status status = VF_OK;
    WITHOUT_GIL(status = fill(&job, out));
    return py_keep_if(py_check(status), Py_NewRef(Py_None));
}

static PyObject *element_radius(PyObject *module, PyObject *argument)
{
    const char *symbol = NULL;
    return PyArg_Parse(argument, "s", &symbol) ? PyFloat_FromDouble(vf_element_radius(symbol))
                                               : NULL;
}

PyMethodDef py_grid_functions[] = {PY_METHOD("fit_grid", fit_grid, METH_VARARGS),
                                   PY_METHOD("fill_grid", fill_grid, METH_VARARGS),
                                   PY_METHOD("element_radius", element_radius, METH_O),
                                   {0}};
