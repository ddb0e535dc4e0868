/* The type Tracker: a context and a tracker, for one thread at a time. */
#include "core.h"

#include "io/try.h"

typedef struct {
    py_handle handle;
    vf_tracker *tracker;
    vf_exchange exchange;
    int dim;
    int64_t width, first_row, rows; /* of this rank's slab */
    int64_t droplets;               /* of the latest frame, on all ranks */
} py_tracker;

static bool enter(py_tracker *self)
{
    return py_enter_handle(&self->handle);
}

static bool leave(py_tracker *self, vf_status status)
{
    return py_leave_handle(&self->handle, status);
}

static void release(py_handle *self)
{
    vf_tracker_destroy(((py_tracker *)self)->tracker);
}

static vf_status open_tracker(py_tracker *self, const vf_context_config *where,
                              const vf_tracker_config *config)
{
    TRY(py_open_handle(&self->handle, "the tracker", where, release));
    TRY(vf_tracker_create(self->handle.context, config, &self->tracker));
    const int64_t layer_rows = config->dim == 3 ? config->size[1] : 1;
    vf_tracker_slab(self->tracker, &self->first_row, &self->rows);
    self->first_row *= layer_rows;
    self->rows *= layer_rows;
    self->width = config->size[0];
    self->dim = config->dim;
    return VF_OK;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    vf_context_config where;
    vf_tracker_config config;
    PyObject *ranks = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O", py_context_config, &where, py_tracker_config, &config,
                          &ranks))
        return NULL;
    py_tracker *self = (py_tracker *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    if (ranks != Py_None) {
        self->handle.ranks = Py_NewRef(ranks);
        where.exchange = &self->exchange;
        if (!py_make_exchange(ranks, &self->exchange))
            return py_keep_if(false, (PyObject *)self);
    }
    vf_status status = VF_OK;
    WITHOUT_GIL(status = open_tracker(self, &where, &config));
    return py_keep_if(py_check(status), (PyObject *)self);
}

static PyObject *describe(py_tracker *self, PyObject *unused)
{
    if (!enter(self))
        return NULL;
    const vf_context_info info = vf_context_describe(self->handle.context);
    int64_t first = 0, count = 0;
    vf_tracker_slab(self->tracker, &first, &count);
    PyObject *facts = Py_BuildValue("ssinLLL", info.device == VF_DEVICE_GPU ? "gpu" : "cpu",
                                    info.device_name, info.threads, (Py_ssize_t)info.peak_bytes,
                                    (long long)first, (long long)count, (long long)self->droplets);
    return py_keep_if(leave(self, VF_OK), facts);
}

/* Such a field takes one call, where any other takes one for each plane. */
static bool is_whole_slab(const py_tracker *self, const py_array *array)
{
    const vf_array *values = &array->values;
    return values->axes == self->dim && values->shape[self->dim - 1] == self->width &&
           py_array_count(array) == self->width * self->rows && py_is_one_field(array);
}

static PyObject *put_mask(py_tracker *self, PyObject *argument)
{
    py_array *mask = NULL;
    if (!py_an_array(argument, &mask) || !enter(self))
        return NULL;
    vf_status status = VF_OK;
    const vf_strided fluid = py_strided(mask);
    WITHOUT_GIL(status = vf_tracker_put_mask_strided(self->tracker, &fluid));
    return py_keep_if(leave(self, status), Py_NewRef(Py_None));
}

static PyObject *finish_step(py_tracker *self, vf_status status, const vf_frame *frame)
{
    enum { OWN = 9 };
    if (!leave(self, status))
        return NULL;
    self->droplets = frame->droplets;
    int64_t counts[OWN + VF_EVENT_KINDS] = {frame->frame,      frame->droplets, frame->links,
                                            frame->lost,       frame->gained,   frame->percolating,
                                            frame->coincident, frame->nans,     frame->events};
    memcpy(counts + OWN, frame->events_of_kind, sizeof frame->events_of_kind);
    PyObject *tuple = PyTuple_New(OWN + VF_EVENT_KINDS);
    for (int i = 0; tuple && i < OWN + VF_EVENT_KINDS; i++) {
        PyObject *count = PyLong_FromLongLong(counts[i]);
        tuple = py_keep_if(count && PyTuple_SetItem(tuple, i, count) == 0, tuple);
    }
    return tuple;
}

/* A step reports whatever failed before it, on all ranks. */
static vf_status step_field(py_tracker *self, const py_array *array, const double *shear,
                            vf_frame *frame)
{
    if (shear)
        (void)vf_tracker_shear(self->tracker, shear[0], shear[1], shear[2]);
    if (is_whole_slab(self, array)) {
        const vf_field field = py_whole_field(array);
        return vf_tracker_step(self->tracker, &field, frame);
    }
    const vf_strided field = py_strided(array);
    return vf_tracker_step_strided(self->tracker, &field, frame);
}

static PyObject *step(py_tracker *self, PyObject *arguments)
{
    py_array *array = NULL;
    double shear[3];
    if (!PyArg_ParseTuple(arguments, "O&|ddd", py_an_array, &array, shear, shear + 1, shear + 2) ||
        !enter(self))
        return NULL;
    const bool sheared = PyTuple_Size(arguments) == 4;
    vf_frame frame = {0};
    vf_status status = VF_OK;
    WITHOUT_GIL(status = step_field(self, array, sheared ? shear : NULL, &frame));
    return finish_step(self, status, &frame);
}

static vf_status check_points(const py_tracker *self, const py_array *coordinates,
                              const py_array *ids, const py_array *radii, int64_t count)
{
    TRY(py_require_packed(coordinates, VF_FLOAT64, count * self->dim));
    TRY(py_require_beside(ids, VF_INT64, coordinates));
    return py_require_beside(radii, VF_FLOAT64, coordinates);
}

static PyObject *step_points(py_tracker *self, PyObject *arguments)
{
    py_array *coordinates = NULL, *ids = NULL, *radii = NULL;
    vf_points points = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", py_an_array, &coordinates, py_an_array_or_none,
                          &ids, py_an_array_or_none, &radii, py_box, &points.box) ||
        !enter(self))
        return NULL;
    points.count = coordinates->values.shape[0];
    points.memory = coordinates->memory;
    points.coordinates = coordinates->values.data;
    points.has_ids = ids != NULL;
    points.ids = ids ? ids->values.data : NULL;
    points.radii = radii ? radii->values.data : NULL;
    vf_frame frame = {0};
    vf_status status = check_points(self, coordinates, ids, radii, points.count);
    if (status == VF_OK)
        WITHOUT_GIL(status = vf_tracker_step_points(self->tracker, &points, &frame));
    return finish_step(self, status, &frame);
}

static vf_status sample_field(py_tracker *self, const char *name, const py_array *array)
{
    if (is_whole_slab(self, array)) {
        const vf_field field = py_whole_field(array);
        return vf_tracker_sample(self->tracker, name, &field);
    }
    const vf_strided field = py_strided(array);
    return vf_tracker_sample_strided(self->tracker, name, &field);
}

static PyObject *sample(py_tracker *self, PyObject *arguments)
{
    const char *name = NULL;
    py_array *array = NULL;
    if (!PyArg_ParseTuple(arguments, "sO&", &name, py_an_array, &array) || !enter(self))
        return NULL;
    vf_status status = VF_OK;
    WITHOUT_GIL(status = sample_field(self, name, array));
    return py_keep_if(leave(self, status), Py_NewRef(Py_None));
}

static PyObject *labels(py_tracker *self, PyObject *argument)
{
    py_array *out = NULL;
    if (!py_an_array(argument, &out) || !enter(self))
        return NULL;
    vf_status status = py_require_packed(out, VF_INT32, self->width * self->rows);
    if (status == VF_OK)
        WITHOUT_GIL(status = vf_tracker_labels(self->tracker, self->first_row, self->rows,
                                               (int32_t *)out->values.data, out->memory));
    return py_keep_if(leave(self, status), Py_NewRef(Py_None));
}

static PyObject *table(py_tracker *self, PyObject *argument)
{
    int kind = 0;
    if (!PyArg_Parse(argument, "i", &kind) || !enter(self))
        return NULL;
    vf_table rows = {0};
    vf_status status = VF_OK;
    WITHOUT_GIL(status = vf_tracker_table(self->tracker, (vf_table_kind)kind, &rows));
    PyObject *columns = status == VF_OK ? py_copy_table(&rows) : NULL;
    return py_keep_if(leave(self, status), columns);
}

static PyMethodDef methods[] = {PY_METHOD("close", py_close_handle, METH_NOARGS),
                                PY_METHOD("describe", describe, METH_NOARGS),
                                PY_METHOD("put_mask", put_mask, METH_O),
                                PY_METHOD("step", step, METH_VARARGS),
                                PY_METHOD("step_points", step_points, METH_VARARGS),
                                PY_METHOD("sample", sample, METH_VARARGS),
                                PY_METHOD("labels", labels, METH_O),
                                PY_METHOD("table", table, METH_O),
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, create}, {Py_tp_dealloc, py_destroy_handle}, {Py_tp_methods, methods}, {0}};

PyType_Spec py_tracker_spec = {"voroflip._core.Tracker", sizeof(py_tracker), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
