/* The functions label and triangulate, each of which has a context of its own. */
#include "core.h"

#include "io/try.h"
#include "voroflip_label.h"

static vf_status label_field(const vf_context_config *where, const vf_tracker_config *config,
                             const py_array *array, const py_array *mask, const py_array *out,
                             int64_t *droplets)
{
    TRY(py_require_field(array, config->dim, config->size));
    TRY(py_require_field(mask, config->dim, config->size));
    TRY(py_require_packed(out, VF_INT32, py_array_count(array)));
    const vf_field field = py_whole_field(array), fluid = py_whole_field(mask ? mask : array);
    vf_context *context = NULL;
    TRY(vf_context_create(where, &context));
    const vf_status status = vf_label(context, config, &field, mask ? &fluid : NULL,
                                      (int32_t *)out->values.data, out->memory, droplets);
    vf_context_destroy(context);
    return status;
}

static PyObject *label(PyObject *module, PyObject *arguments)
{
    vf_context_config where;
    vf_tracker_config config;
    py_array *field = NULL, *mask = NULL, *out = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&", py_context_config, &where, py_tracker_config,
                          &config, py_an_array, &field, py_an_array_or_none, &mask, py_an_array,
                          &out))
        return NULL;
    int64_t droplets = 0;
    vf_status status = VF_OK;
    WITHOUT_GIL(status = label_field(&where, &config, field, mask, out, &droplets));
    return py_check(status) ? PyLong_FromLongLong(droplets) : NULL;
}

static vf_status make_mesh(const vf_context_config *where, const py_array *points, int dim,
                           vf_mesh *mesh)
{
    const int64_t count = points->values.shape[0];
    TRY(py_require_packed(points, VF_FLOAT64, count * dim));
    vf_context *context = NULL;
    TRY(vf_context_create(where, &context));
    const vf_status status =
        vf_triangulate(context, dim, points->values.data, count, points->memory, mesh);
    vf_context_destroy(context);
    return status;
}

static PyObject *triangulate(PyObject *module, PyObject *arguments)
{
    vf_context_config where;
    py_array *points = NULL;
    int dim = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&i", py_context_config, &where, py_an_array, &points,
                          &dim))
        return NULL;
    vf_mesh mesh = {0};
    vf_status status = VF_OK;
    WITHOUT_GIL(status = make_mesh(&where, points, dim, &mesh));
    const py_named_values parts[] = {
        {"simplices", VF_INT32, mesh.simplex_count, dim + 1, mesh.simplices},
        {"neighbours", VF_INT32, mesh.simplex_count, dim + 1, mesh.neighbours},
        {"twins", VF_INT32, points->values.shape[0], 0, mesh.twins},
        {0}};
    PyObject *arrays = py_check(status) ? py_copy_all(parts) : NULL;
    vf_mesh_free(&mesh);
    return arrays;
}

PyMethodDef py_geometry_functions[] = {PY_METHOD("label", label, METH_VARARGS),
                                       PY_METHOD("triangulate", triangulate, METH_VARARGS),
                                       {0}};
