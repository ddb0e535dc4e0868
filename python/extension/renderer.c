/* The type Renderer. */
#include "core.h"

#include "io/try.h"
#include "voroflip_render.h"

enum { STOP_VALUES = 5, SHAPE_VALUES = 10 }; /* in a row of the arrays that hold them */

typedef struct {
    py_handle handle;
    vf_renderer *renderer;
    int dim;
    int64_t size[3];
} py_renderer;

typedef struct {
    vf_render_config config;
    float background[3];
} look;

static int to_look(PyObject *dict, void *address)
{
#define MEMBER(name, type) PY_MEMBER(vf_render_config, name, type)
    static const py_member members[] = {MEMBER(dim, PY_INT),
                                        MEMBER(size, PY_INT64),
                                        MEMBER(low, PY_DOUBLE),
                                        MEMBER(high, PY_DOUBLE),
                                        MEMBER(range, PY_DOUBLE),
                                        MEMBER(below, PY_BOOL),
                                        MEMBER(smooth, PY_DOUBLE),
                                        MEMBER(threshold, PY_DOUBLE),
                                        MEMBER(surface_opacity, PY_FLOAT),
                                        MEMBER(surface_colour, PY_FLOAT),
                                        MEMBER(sampling, PY_INT),
                                        MEMBER(step, PY_DOUBLE),
                                        MEMBER(antialias, PY_INT),
                                        MEMBER(unlit, PY_BOOL),
                                        MEMBER(no_shadow, PY_BOOL),
                                        {0}};
#undef MEMBER
    static const py_member others[] = {PY_MEMBER(look, background, PY_FLOAT), {0}};
    look *chosen = address;
    *chosen = (look){.config.background = chosen->background};
    return py_fill(dict, members, &chosen->config) && py_fill(dict, others, chosen);
}

static int to_camera(PyObject *dict, void *camera)
{
#define MEMBER(name, type) PY_MEMBER(vf_camera, name, type)
    static const py_member members[] = {MEMBER(azimuth, PY_DOUBLE),
                                        MEMBER(elevation, PY_DOUBLE),
                                        MEMBER(zoom, PY_DOUBLE),
                                        MEMBER(pan, PY_DOUBLE),
                                        MEMBER(angle, PY_DOUBLE),
                                        MEMBER(orthographic, PY_BOOL),
                                        {0}};
#undef MEMBER
    *(vf_camera *)camera = (vf_camera){0};
    return py_fill(dict, members, camera);
}

static vf_status require_rows(const py_array *array, int64_t width)
{
    if (array->memory != VF_MEMORY_HOST)
        return vf_fail(VF_ERROR_INPUT, "stops and shapes must be on the CPU");
    return py_require_packed(array, VF_FLOAT64, array->values.shape[0] * width);
}

static void release(py_handle *self)
{
    vf_renderer_destroy(((py_renderer *)self)->renderer);
}

static vf_status open_renderer(py_renderer *self, const vf_context_config *where,
                               vf_render_config config, const py_array *rows)
{
    TRY(require_rows(rows, STOP_VALUES));
    TRY(py_open_handle(&self->handle, "the renderer", where, release));
    self->dim = config.dim;
    memcpy(self->size, config.size, sizeof self->size);
    config.stop_count = (int)rows->values.shape[0];
    vf_stop *stops = calloc((size_t)rows->values.shape[0] + 1, sizeof *stops);
    if (!stops)
        return vf_out_of_memory();
    for (int64_t i = 0; i < config.stop_count; i++) {
        const double *row = (const double *)rows->values.data + i * STOP_VALUES;
        stops[i] = (vf_stop){row[0], {(float)row[1], (float)row[2], (float)row[3]}, (float)row[4]};
    }
    config.stops = stops;
    const vf_status status = vf_renderer_create(self->handle.context, &config, &self->renderer);
    free(stops);
    return status;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    vf_context_config where;
    look chosen;
    py_array *stops = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", py_context_config, &where, to_look, &chosen,
                          py_an_array, &stops))
        return NULL;
    py_renderer *self = (py_renderer *)PyType_GenericAlloc(type, 0);
    vf_status status = VF_OK;
    if (self)
        WITHOUT_GIL(status = open_renderer(self, &where, chosen.config, stops));
    return py_keep_if(py_check(status), (PyObject *)self);
}

static vf_status put_field(py_renderer *self, const py_array *array, const py_array *fluid)
{
    TRY(py_require_field(array, self->dim, self->size));
    TRY(py_require_packed(fluid, VF_UINT8, py_array_count(array)));
    if (fluid && fluid->memory != array->memory)
        return vf_fail(VF_ERROR_INPUT, "the field and its mask must be on one device");
    const vf_field field = py_whole_field(array);
    return vf_renderer_put(self->renderer, &field, fluid ? fluid->values.data : NULL);
}

static PyObject *put(py_renderer *self, PyObject *arguments)
{
    py_array *field = NULL, *fluid = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", py_an_array, &field, py_an_array_or_none, &fluid) ||
        !py_enter_handle(&self->handle))
        return NULL;
    vf_status status = VF_OK;
    WITHOUT_GIL(status = put_field(self, field, fluid));
    return py_keep_if(py_leave_handle(&self->handle, status), Py_NewRef(Py_None));
}

static vf_status take_shapes(py_renderer *self, const py_array *rows)
{
    TRY(require_rows(rows, SHAPE_VALUES));
    const int64_t count = rows->values.shape[0];
    vf_shape *shapes = calloc((size_t)count + 1, sizeof *shapes);
    if (!shapes)
        return vf_out_of_memory();
    for (int64_t i = 0; i < count; i++) {
        const double *row = (const double *)rows->values.data + i * SHAPE_VALUES;
        shapes[i] = (vf_shape){.from = {row[0], row[1], row[2]},
                               .to = {row[3], row[4], row[5]},
                               .radius = row[6],
                               .colour = {(float)row[7], (float)row[8], (float)row[9]}};
    }
    const vf_status status = vf_renderer_set_shapes(self->renderer, shapes, count);
    free(shapes);
    return status;
}

static PyObject *set_shapes(py_renderer *self, PyObject *argument)
{
    py_array *rows = NULL;
    if (!py_an_array(argument, &rows) || !py_enter_handle(&self->handle))
        return NULL;
    vf_status status = VF_OK;
    WITHOUT_GIL(status = take_shapes(self, rows));
    return py_keep_if(py_leave_handle(&self->handle, status), Py_NewRef(Py_None));
}

static PyObject *draw(py_renderer *self, PyObject *arguments)
{
    vf_camera camera;
    int width = 0, height = 0;
    py_array *out = NULL;
    if (!PyArg_ParseTuple(arguments, "O&iiO&", to_camera, &camera, &width, &height, py_an_array,
                          &out) ||
        !py_enter_handle(&self->handle))
        return NULL;
    vf_status status = py_require_packed(out, VF_UINT8, INT64_C(3) * width * height);
    if (status == VF_OK)
        WITHOUT_GIL(status = vf_renderer_draw(self->renderer, &camera, width, height,
                                              (uint8_t *)out->values.data, out->memory));
    return py_keep_if(py_leave_handle(&self->handle, status), Py_NewRef(Py_None));
}

static PyMethodDef methods[] = {PY_METHOD("close", py_close_handle, METH_NOARGS),
                                PY_METHOD("put", put, METH_VARARGS),
                                PY_METHOD("set_shapes", set_shapes, METH_O),
                                PY_METHOD("draw", draw, METH_VARARGS),
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, create}, {Py_tp_dealloc, py_destroy_handle}, {Py_tp_methods, methods}, {0}};

PyType_Spec py_renderer_spec = {"voroflip._core.Renderer", sizeof(py_renderer), 0,
                                Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
