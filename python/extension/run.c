/* The type Run: an open run file, whose columns are read when they are asked for. */
#include "run.h"

#include "io/try.h"

static py_run_file *dropped;

void py_close_dropped_runs(void)
{
    while (dropped) {
        py_run_file *file = dropped;
        dropped = file->next_dropped;
        vf_hdf5_prepare();
        vf_run_close(&file->run);
        free(file);
    }
}

static void drop(py_run *self)
{
    if (!self->file)
        return;
    self->file->next_dropped = dropped;
    dropped = self->file;
    self->file = NULL;
}

/* HDF5 has a setting for errors in each thread, and h5py may have changed it. */
vf_status py_require_open(const py_run *self)
{
    vf_hdf5_prepare();
    return self->file ? VF_OK : vf_fail(VF_ERROR_INPUT, "the run is closed");
}

static bool leave(vf_status status)
{
    const bool well = py_check(status);
    py_leave_tool();
    return well;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    py_run *self = (py_run *)PyType_GenericAlloc(type, 0);
    if (!self || !py_enter_tool())
        return py_keep_if(false, (PyObject *)self);
    py_run_file *file = self->file = calloc(1, sizeof *file + strlen(path) + 1);
    vf_status status = file ? VF_OK : vf_out_of_memory();
    if (file) {
        memcpy(file->path, path, strlen(path) + 1);
        WITHOUT_GIL(status = vf_run_open(file->path, &file->run));
    }
    return py_keep_if(leave(status), (PyObject *)self);
}

/* The garbage collector must not wait for a command in another thread. */
static void destroy(PyObject *self)
{
    drop((py_run *)self);
    if (py_tool_is_free())
        py_close_dropped_runs();
    py_free_object(self);
}

static PyObject *close_run(py_run *self, PyObject *unused)
{
    if (!py_enter_tool())
        return NULL;
    drop(self);
    return py_keep_if(leave(VF_OK), Py_NewRef(Py_None));
}

static PyObject *read_attribute(hid_t group, const char *name)
{
    char text[PATH_MAX];
    if (vf_hdf5_text(group, name, text, sizeof text))
        return py_text(text);
    double numbers[3];
    int count = 3;
    while (count > 0 && !vf_hdf5_numbers(group, name, count, numbers))
        count--;
    const hid_t attribute = H5Aopen(group, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    const bool whole = H5Tget_class(type) == H5T_INTEGER;
    vf_hdf5_release(type);
    vf_hdf5_release(attribute);
    PyObject *(*const convert)(double) = whole ? PyLong_FromDouble : PyFloat_FromDouble;
    if (count == 1)
        return convert(numbers[0]);
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = convert(numbers[i]);
        tuple = py_keep_if(number && PyTuple_SetItem(tuple, i, number) == 0, tuple);
    }
    return tuple;
}

static herr_t add_attribute(hid_t group, const char *name, const H5A_info_t *about, void *dict)
{
    return py_put(dict, name, read_attribute(group, name)) ? 0 : -1;
}

static PyObject *list_attributes(const vf_run *run, const char *group)
{
    PyObject *dict = PyDict_New();
    const bool listed = dict && H5Aiterate_by_name(run->file, group, H5_INDEX_NAME, H5_ITER_INC,
                                                   NULL, add_attribute, dict, H5P_DEFAULT) >= 0;
    return py_keep_if(py_check(listed ? VF_OK : vf_hdf5_fail(VF_ERROR_INPUT, run->path)), dict);
}

static PyObject *list_columns(const vf_run_table *table)
{
    PyObject *names = PyTuple_New(table->column_count);
    for (int i = 0; names && i < table->column_count; i++) {
        PyObject *name = py_text(table->columns[i].name);
        names = py_keep_if(name && PyTuple_SetItem(names, i, name) == 0, names);
    }
    return names ? Py_BuildValue("LN", (long long)table->rows, names) : NULL;
}

static PyObject *list_contents(const vf_run *run)
{
    PyObject *tables = PyDict_New();
    for (int table = 0; tables && table < VF_RUN_TABLES; table++)
        tables = py_keep_if(
            py_put(tables, vf_run_table_name(table), list_columns(&run->tables[table])), tables);
    PyObject *root = tables ? list_attributes(run, "/") : NULL;
    PyObject *settings = root ? list_attributes(run, "settings") : NULL;
    return Py_BuildValue("NNNN", tables, root, settings, PyBool_FromLong(run->unfinished));
}

static PyObject *describe(py_run *self, PyObject *unused)
{
    if (!py_enter_tool())
        return NULL;
    const vf_status status = py_require_open(self);
    PyObject *contents = status == VF_OK ? list_contents(&self->file->run) : NULL;
    return py_keep_if(leave(status), contents);
}

static vf_status require_column(const py_run *self, int table, int column)
{
    TRY(py_require_open(self));
    const bool found = table >= 0 && table < VF_RUN_TABLES && column >= 0 &&
                       column < self->file->run.tables[table].column_count;
    return found ? VF_OK : vf_fail(VF_ERROR_INPUT, "the run has no such table or column");
}

static PyObject *read_column(py_run *self, PyObject *arguments)
{
    int table = 0, column = 0;
    long long first = 0, count = 0;
    if (!PyArg_ParseTuple(arguments, "iiLL", &table, &column, &first, &count) || !py_enter_tool())
        return NULL;
    vf_status status = require_column(self, table, column);
    const vf_run *run = status == VF_OK ? &self->file->run : NULL;
    void *values = NULL;
    PyObject *array =
        run ? py_empty(run->tables[table].columns[column].type, count, 0, &values) : NULL;
    if (array)
        WITHOUT_GIL(status = vf_run_read(run, table, column, first, count, values));
    return py_keep_if(leave(status), array);
}

static PyObject *find_frame(py_run *self, PyObject *arguments)
{
    int table = 0, frame = 0;
    if (!PyArg_ParseTuple(arguments, "ii", &table, &frame) || !py_enter_tool())
        return NULL;
    int64_t row = 0;
    vf_status status = require_column(self, table, 0);
    if (status == VF_OK)
        WITHOUT_GIL(status = vf_run_find_frame(&self->file->run, table, frame, &row));
    return leave(status) ? PyLong_FromLongLong(row) : NULL;
}

static PyMethodDef methods[] = {PY_METHOD("close", close_run, METH_NOARGS),
                                PY_METHOD("describe", describe, METH_NOARGS),
                                PY_METHOD("read", read_column, METH_VARARGS),
                                PY_METHOD("find_frame", find_frame, METH_VARARGS),
                                PY_METHOD("stats", py_run_stats, METH_VARARGS),
                                PY_METHOD("drawing", py_run_drawing, METH_VARARGS),
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0}};

PyType_Spec py_run_spec = {"voroflip._core.Run", sizeof(py_run), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
