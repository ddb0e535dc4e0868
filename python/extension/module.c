/* The module voroflip._core. */
#include "core.h"

#include <omp.h>

/* GCC's OpenMP would wait for ever, in a child, for the threads that the fork left behind. */
static PyObject *end_idle_threads(PyObject *module, PyObject *unused)
{
    (void)omp_pause_resource_all(omp_pause_soft);
    return Py_NewRef(Py_None);
}

/* Lets ranks agree that all can make a tracker, before any waits for the others. */
static PyObject *check_configs(PyObject *module, PyObject *arguments)
{
    vf_context_config where;
    vf_tracker_config config;
    if (!PyArg_ParseTuple(arguments, "O&O&", py_context_config, &where, py_tracker_config, &config))
        return NULL;
    return Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {PY_METHOD("check_configs", check_configs, METH_VARARGS),
                                  PY_METHOD("end_idle_threads", end_idle_threads, METH_NOARGS),
                                  {0}};

static bool add(PyObject *module, const char *name, PyObject *value)
{
    return py_put(PyModule_GetDict(module), name, value);
}

static PyObject *event_kinds(void)
{
    PyObject *names = PyTuple_New(VF_EVENT_KINDS);
    for (vf_event_kind kind = 0; names && kind < VF_EVENT_KINDS; kind++) {
        PyObject *name = py_text(vf_event_name(kind));
        names = py_keep_if(name && PyTuple_SetItem(names, kind, name) == 0, names);
    }
    return names;
}

PyMODINIT_FUNC PyInit__core(void) /* NOLINT(bugprone-reserved-identifier) */
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "voroflip._core",
                                     .m_size = -1, .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    py_array_type = module ? PyType_FromSpec(&py_array_spec) : NULL;
    const bool well = py_array_type && add(module, "Array", Py_NewRef(py_array_type)) &&
                      add(module, "Tracker", PyType_FromSpec(&py_tracker_spec)) &&
                      add(module, "Run", PyType_FromSpec(&py_run_spec)) &&
                      add(module, "Renderer", PyType_FromSpec(&py_renderer_spec)) &&
                      add(module, "VERSION", py_text(vf_version())) &&
                      add(module, "EVENT_KINDS", event_kinds()) &&
                      PyModule_AddFunctions(module, py_command_functions) == 0 &&
                      PyModule_AddFunctions(module, py_grid_functions) == 0 &&
                      PyModule_AddFunctions(module, py_surface_functions) == 0 &&
                      PyModule_AddFunctions(module, py_geometry_functions) == 0;
    return py_keep_if(well, module);
}
