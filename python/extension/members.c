/* Fills the library's config structs from dicts. */
#include "core.h"

static bool set_value(py_member_type type, PyObject *value, void *to)
{
    if (type == PY_BOOL) {
        *(bool *)to = PyObject_IsTrue(value) > 0;
    } else if (type == PY_DOUBLE) {
        *(double *)to = PyFloat_AsDouble(value);
    } else if (type == PY_FLOAT) {
        *(float *)to = (float)PyFloat_AsDouble(value);
    } else if (type == PY_INT64) {
        *(int64_t *)to = PyLong_AsLongLong(value);
    } else {
        return PyArg_Parse(value, "i", to);
    }
    return !PyErr_Occurred();
}

static bool set_member(const py_member *member, PyObject *value, char *to)
{
    static const size_t sizes[] = {[PY_BOOL] = sizeof(bool),
                                   [PY_INT] = sizeof(int),
                                   [PY_INT64] = sizeof(int64_t),
                                   [PY_FLOAT] = sizeof(float),
                                   [PY_DOUBLE] = sizeof(double)};
    const size_t size = sizes[member->type];
    if (member->bytes == size)
        return set_value(member->type, value, to);
    PyObject *items = PySequence_Tuple(value);
    bool well = items && (size_t)PyTuple_Size(items) * size <= member->bytes;
    for (Py_ssize_t i = 0; well && i < PyTuple_Size(items); i++)
        well = set_value(member->type, PyTuple_GetItem(items, i), to + (size_t)i * size);
    Py_XDECREF(items);
    return well;
}

bool py_fill(PyObject *dict, const py_member *members, void *owner)
{
    for (const py_member *member = members; member->name; member++) {
        PyObject *value = Py_XNewRef(PyDict_GetItemString(dict, member->name));
        const bool well = !value || set_member(member, value, (char *)owner + member->offset);
        if (!well && (!PyErr_Occurred() || PyErr_ExceptionMatches(PyExc_Exception))) {
            PyObject *kind =
                PyErr_ExceptionMatches(PyExc_TypeError) ? PyExc_TypeError : PyExc_ValueError;
            PyErr_Clear();
            PyErr_Format(kind, "%s cannot be %.80R", member->name, value);
        }
        Py_XDECREF(value);
        if (!well)
            return false;
    }
    return true;
}

int py_context_config(PyObject *dict, void *config)
{
#define MEMBER(name, type) PY_MEMBER(vf_context_config, name, type)
    static const py_member members[] = {MEMBER(device, PY_INT),
                                        MEMBER(keep_current_gpu, PY_BOOL),
                                        MEMBER(threads, PY_INT),
                                        MEMBER(memory_limit, PY_INT64),
                                        {0}};
#undef MEMBER
    *(vf_context_config *)config = (vf_context_config){0};
    return py_fill(dict, members, config);
}

int py_tracker_config(PyObject *dict, void *config)
{
#define MEMBER(name, type) PY_MEMBER(vf_tracker_config, name, type)
    static const py_member members[] = {MEMBER(dim, PY_INT),
                                        MEMBER(size, PY_INT64),
                                        MEMBER(periodic, PY_BOOL),
                                        MEMBER(walls, PY_BOOL),
                                        MEMBER(spacing, PY_DOUBLE),
                                        MEMBER(threshold, PY_DOUBLE),
                                        MEMBER(below, PY_BOOL),
                                        MEMBER(face_connectivity, PY_BOOL),
                                        MEMBER(min_size, PY_INT64),
                                        MEMBER(max_size, PY_INT64),
                                        MEMBER(own_slab, PY_BOOL),
                                        MEMBER(slab_first, PY_INT64),
                                        MEMBER(slab_count, PY_INT64),
                                        MEMBER(max_move, PY_DOUBLE),
                                        MEMBER(measure_cells, PY_BOOL),
                                        MEMBER(neighbours, PY_INT),
                                        MEMBER(matching, PY_INT),
                                        MEMBER(gap, PY_DOUBLE),
                                        MEMBER(labelled, PY_BOOL),
                                        MEMBER(separate, PY_DOUBLE),
                                        {0}};
#undef MEMBER
    *(vf_tracker_config *)config = (vf_tracker_config){0};
    return py_fill(dict, members, config);
}

int py_box(PyObject *dict, void *box)
{
#define MEMBER(name, type) PY_MEMBER(vf_box, name, type)
    static const py_member members[] = {MEMBER(axis, PY_INT),
                                        MEMBER(low, PY_DOUBLE),
                                        MEMBER(high, PY_DOUBLE),
                                        MEMBER(xy, PY_DOUBLE),
                                        MEMBER(xz, PY_DOUBLE),
                                        MEMBER(yz, PY_DOUBLE),
                                        {0}};
#undef MEMBER
    *(vf_box *)box = (vf_box){0};
    return py_fill(dict, members, box);
}
