/* Turns the library's failures, texts and columns into Python's. */
#include "core.h"

#include "io/values.h"

bool py_check(vf_status status)
{
    if (PyErr_Occurred())
        return false;
    if (status == VF_OK)
        return true;
    PyObject *const kind = status == VF_ERROR_INPUT    ? PyExc_ValueError
                           : status == VF_ERROR_MEMORY ? PyExc_MemoryError
                           : status == VF_ERROR_IO     ? PyExc_OSError
                                                       : PyExc_RuntimeError;
    PyErr_Format(kind, "%s", vf_error_message());
    return false;
}

PyObject *py_text(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape");
}

bool py_put(PyObject *dict, const char *key, PyObject *value)
{
    PyObject *name = value ? py_text(key) : NULL;
    const bool stored = name && PyDict_SetItem(dict, name, value) == 0;
    Py_XDECREF(name);
    Py_XDECREF(value);
    return stored;
}

PyObject *py_keep_if(bool well, PyObject *object)
{
    if (!well)
        Py_XDECREF(object);
    return well ? object : NULL;
}

static PyObject *numpy_empty(void)
{
    static PyObject *function;
    if (!function) {
        PyObject *numpy = PyImport_ImportModule("numpy");
        function = numpy ? PyObject_GetAttrString(numpy, "empty") : NULL;
        Py_XDECREF(numpy);
    }
    return function;
}

PyObject *py_empty(vf_type type, int64_t rows, int64_t width, void **values)
{
    PyObject *empty = numpy_empty();
    if (!empty)
        return NULL;
    const char *name = vf_type_name(type);
    PyObject *array =
        width ? PyObject_CallFunction(empty, "(LL)s", (long long)rows, (long long)width, name)
              : PyObject_CallFunction(empty, "Ls", (long long)rows, name);
    Py_buffer buffer;
    if (!array || PyObject_GetBuffer(array, &buffer, PyBUF_CONTIG) != 0)
        return py_keep_if(false, array);
    *values = buffer.buf;
    PyBuffer_Release(&buffer);
    return array;
}

PyObject *py_copy(vf_type type, int64_t rows, int64_t width, const void *values)
{
    void *copy = NULL;
    PyObject *array = py_empty(type, rows, width, &copy);
    if (array && copy && rows > 0)
        memcpy(copy, values, (size_t)(rows * (width ? width : 1)) * vf_type_size(type));
    return array;
}

PyObject *py_copy_all(const py_named_values *list)
{
    PyObject *arrays = PyDict_New();
    for (const py_named_values *at = list; arrays && at->name; at++)
        arrays = py_keep_if(
            py_put(arrays, at->name, py_copy(at->type, at->rows, at->width, at->values)), arrays);
    return arrays;
}

PyObject *py_copy_table(const vf_table *table)
{
    py_named_values list[VF_MAX_COLUMNS + 1] = {0};
    for (int i = 0; i < table->column_count; i++) {
        const vf_column *column = &table->columns[i];
        list[i] = (py_named_values){column->name, column->type, table->rows, 0, column->data};
    }
    return py_copy_all(list);
}

void py_free_object(PyObject *object)
{
    PyTypeObject *type = Py_TYPE(object);
    PyObject_Free(object);
    Py_DECREF(type);
}
