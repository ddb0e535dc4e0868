/* Runs the tool's code as its host. HDF5 and the commands serve one thread at a time. */
#include "core.h"

#include "cli/commands.h"

#include <langinfo.h>
#include <locale.h>
#include <omp.h>

/* Taking the GIL from a busy thread costs 5 ms. */
static const double seconds_between_signals = 0.05;

static py_guard tool;
static char *callers_locale; /* while it is set aside */

/* Any of the tool's threads may read or write a number, so a locale with decimal commas is set
 * aside in the whole process. */
bool py_enter_tool(void)
{
    if (!py_enter(&tool, "voroflip's access to files"))
        return false;
    if (strcmp(nl_langinfo(RADIXCHAR), ".") == 0)
        return true;
    callers_locale = strdup(setlocale(LC_NUMERIC, NULL));
    if (callers_locale && setlocale(LC_NUMERIC, "C"))
        return true;
    py_leave_tool();
    PyErr_NoMemory();
    return false;
}

void py_leave_tool(void)
{
    py_close_dropped_runs();
    if (callers_locale)
        (void)setlocale(LC_NUMERIC, callers_locale);
    free(callers_locale);
    callers_locale = NULL;
    py_leave(&tool);
}

bool py_tool_is_free(void)
{
    return tool.users == 0;
}

/* An exception of a callback or a signal handler stays set, and stops the command. */
typedef struct {
    PyObject *say, *facts;
    double checked;
    bool stopped;
} listener;

static void say_line(void *state, const char *line)
{
    listener *self = state;
    const PyGILState_STATE gil = PyGILState_Ensure();
    if (!self->stopped) {
        PyObject *result = PyObject_CallFunction(self->say, "N", py_text(line));
        self->stopped = !result;
        Py_XDECREF(result);
    }
    PyGILState_Release(gil);
}

static void note_fact(void *state, const char *name, const char *value)
{
    listener *self = state;
    const PyGILState_STATE gil = PyGILState_Ensure();
    if (!self->stopped && self->facts)
        self->stopped = !py_put(self->facts, name, py_text(value));
    PyGILState_Release(gil);
}

static bool wants_stop(void *state)
{
    listener *self = state;
    const double now = omp_get_wtime();
    if (!self->stopped && now - self->checked >= seconds_between_signals) {
        const PyGILState_STATE gil = PyGILState_Ensure();
        self->stopped = PyErr_CheckSignals() != 0;
        PyGILState_Release(gil);
        self->checked = omp_get_wtime();
    }
    return self->stopped;
}

static bool list_words(PyObject *tuple, const char **words)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &words[i]))
            return false;
    return true;
}

static bool list_arrays(PyObject *tuple, vf_named_array *arrays)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        py_array *array = NULL;
        if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "yO&", &arrays[i].name, py_an_array,
                              &array))
            return false;
        if (array->memory != VF_MEMORY_HOST)
            return py_check(vf_fail(VF_ERROR_INPUT, "%s is on a GPU", arrays[i].name));
        arrays[i].array = array->values;
    }
    return true;
}

bool py_run_hosted(py_tool_job *job, void *state, PyObject *words, PyObject *arrays, PyObject *say,
                   PyObject *facts)
{
    const int count = (int)PyTuple_Size(words), lent = arrays ? (int)PyTuple_Size(arrays) : 0;
    const char **texts = calloc((size_t)count + 1, sizeof *texts);
    vf_named_array *named = calloc((size_t)lent + 1, sizeof *named);
    if (!texts || !named) {
        PyErr_NoMemory();
    } else if (list_words(words, texts) && (!arrays || list_arrays(arrays, named)) &&
               py_enter_tool()) {
        listener ear = {say, facts, .checked = omp_get_wtime()};
        const vf_host host = {&ear, say_line, note_fact, wants_stop, named, lent};
        vf_status status = VF_OK;
        WITHOUT_GIL(status = job(&host, texts, count, state));
        py_check(status);
        py_leave_tool();
    }
    free(texts);
    free(named);
    return !PyErr_Occurred();
}

static vf_status run_command(const vf_host *host, const char **words, int count, void *unused)
{
    return vf_command_run(host, words, count);
}

static PyObject *command(PyObject *module, PyObject *arguments)
{
    PyObject *words = NULL, *arrays = NULL, *say = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O!O", &PyTuple_Type, &words, &PyTuple_Type, &arrays, &say))
        return NULL;
    PyObject *facts = PyDict_New();
    return py_keep_if(facts && py_run_hosted(run_command, NULL, words, arrays, say, facts), facts);
}

static PyObject *options(PyObject *module, PyObject *argument)
{
    const char *name = NULL;
    if (!PyArg_Parse(argument, "s", &name))
        return NULL;
    const cli_command *found = cli_find_command(name);
    if (!found)
        return PyErr_Format(PyExc_ValueError, "there is no command '%s'", name);
    PyObject *table = PyDict_New();
    for (const cli_option *option = found->options; table && option && option->name; option++) {
        PyObject *row = Py_BuildValue("zN", option->value, PyBool_FromLong(option->repeatable));
        table = py_keep_if(py_put(table, option->name, row), table);
    }
    return table;
}

PyMethodDef py_command_functions[] = {
    PY_METHOD("command", command, METH_VARARGS), PY_METHOD("options", options, METH_O), {0}};
