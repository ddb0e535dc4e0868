/* What the files of the module voroflip._core share. _core.pyi describes it for Python.
 *
 * Unless its comment says otherwise, a function needs the GIL, and has set an exception if it
 * returns NULL or false. */
#ifndef VF_PYTHON_CORE_H
#define VF_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "voroflip_commands.h"
#include "voroflip_strided.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WITHOUT_GIL(...)                                                                           \
    do {                                                                                           \
        PyThreadState *const saved_thread = PyEval_SaveThread();                                   \
        __VA_ARGS__;                                                                               \
        PyEval_RestoreThread(saved_thread);                                                        \
    } while (0)

#define PY_METHOD(name, function, flags)                                                           \
    {                                                                                              \
        name, (PyCFunction)(function), flags, NULL                                                 \
    }

/* ---- values.c ---- */

/** Raises the library's latest failure, unless a callback has raised something already. */
bool py_check(vf_status status);

/** Takes bytes that are not UTF-8 as Python does in the names of files. */
PyObject *py_text(const char *text);

/** Stores `value`, which may be NULL after a failure, and gives up the reference to it. */
bool py_put(PyObject *dict, const char *key, PyObject *value);

/** Returns `object` if all is well, and otherwise releases it. */
PyObject *py_keep_if(bool well, PyObject *object);

/** A new NumPy array of `rows` values, or of `rows` x `width` if `width` is not 0. */
PyObject *py_empty(vf_type type, int64_t rows, int64_t width, void **values);
PyObject *py_copy(vf_type type, int64_t rows, int64_t width, const void *values);

typedef struct {
    const char *name;
    vf_type type;
    int64_t rows, width;
    const void *values;
} py_named_values;

/** A dict of copies. The list ends with a NULL name. */
PyObject *py_copy_all(const py_named_values *list);

/** A dict of copies of the columns. */
PyObject *py_copy_table(const vf_table *table);

/** Ends the `tp_dealloc` of any of the module's types. */
void py_free_object(PyObject *object);

/* ---- members.c: structs from dicts ---- */

typedef enum { PY_BOOL, PY_INT, PY_INT64, PY_FLOAT, PY_DOUBLE } py_member_type;

/** A member of a struct, which may be an array. An enum counts as an int. */
typedef struct {
    const char *name;
    py_member_type type;
    size_t offset, bytes;
} py_member;

#define PY_MEMBER(owner, name, type)                                                               \
    {                                                                                              \
#name, type, offsetof(owner, name), sizeof(((owner *)0)->name)                             \
    }

/** Sets those of the members, which end with a NULL name, that the dict has. */
bool py_fill(PyObject *dict, const py_member *members, void *owner);

/* Converters for "O&". */
int py_context_config(PyObject *dict, void *config);
int py_tracker_config(PyObject *dict, void *config);
int py_box(PyObject *dict, void *box);

/* ---- guard.c: one thread at a time, also across signal handlers and forks ---- */

typedef struct {
    PyThread_type_lock lock;
    unsigned long owner; /* the thread that holds the lock, or 0 */
    int users;           /* threads that hold it or wait for it */
    pid_t process;       /* of those threads */
} py_guard;

/** Waits without the GIL, until Ctrl-C. `what` names the guarded thing. */
bool py_enter(py_guard *guard, const char *what);
void py_leave(py_guard *guard);
/** The guard must have no users. */
void py_free_guard(py_guard *guard);

/* ---- handle.c: the base of a type that owns a context ---- */

typedef struct py_handle {
    PyObject base;
    py_guard guard;
    const char *what;                        /* in messages */
    vf_context *context;                     /* NULL once it is closed */
    void (*release)(struct py_handle *self); /* destroys the context's objects, without the GIL */
    PyObject *ranks;
    pid_t only_in; /* a GPU or a communicator is of no use after a fork; otherwise 0 */
} py_handle;

/** Needs no GIL, and raises nothing. */
vf_status py_open_handle(py_handle *self, const char *what, const vf_context_config *where,
                         void (*release)(py_handle *self));

/** Fails if it is closed. */
bool py_enter_handle(py_handle *self);
/** Also does what py_check does. */
bool py_leave_handle(py_handle *self, vf_status status);

PyObject *py_close_handle(py_handle *self, PyObject *unused);
void py_destroy_handle(PyObject *object);

/* ---- array.c, layout.c: borrowed arrays ---- */

typedef struct {
    PyObject base;
    vf_array values; /* which are in `memory` */
    vf_memory memory;
    bool has_type, read_only;
    Py_buffer buffer;
    void *tensor, (*release)(void *tensor); /* DLPack's, if there is no buffer */
} py_array;

extern PyType_Spec py_array_spec;
extern PyObject *py_array_type;

/* Converters for "O&", to a py_array *. The second takes None as NULL. */
int py_an_array(PyObject *object, void *array);
int py_an_array_or_none(PyObject *object, void *array);

/* The rest of this section needs no GIL and raises nothing. */

int64_t py_array_count(const py_array *array);

/** Whether its values are aligned, and in the machine's byte order. */
bool py_is_native(const py_array *array);

/** Whether the library can read each plane in place, or all of the array in one call. */
bool py_has_plain_rows(const py_array *array);
bool py_is_one_field(const py_array *array);
bool py_is_packed(const py_array *array);

/** An array of which py_is_one_field holds. */
vf_field py_whole_field(const py_array *array);
vf_strided py_strided(const py_array *array);

/** Fails unless the array is NULL, or one field of that size. */
vf_status py_require_field(const py_array *array, int dim, const int64_t size[3]);

/** Fails unless the array is NULL, or packed with so many values of that type. */
vf_status py_require_packed(const py_array *array, vf_type type, int64_t count);

/** The same for a value for each of the points, in the same memory. */
vf_status py_require_beside(const py_array *array, vf_type type, const py_array *points);

/* ---- ranks.c ---- */

/** An exchange that calls the methods of a voroflip._ranks.Ranks, which it borrows. */
bool py_make_exchange(PyObject *ranks, vf_exchange *exchange);

/* ---- commands.c: the tool's code, of which one call runs at a time ---- */

bool py_enter_tool(void);
void py_leave_tool(void);
bool py_tool_is_free(void);

/** Work that runs without the GIL, on words such as those of a command line. */
typedef vf_status py_tool_job(const vf_host *host, const char **words, int count, void *state);

/** Enters the tool and runs the job. `say` takes its messages. `facts` may be NULL. */
bool py_run_hosted(py_tool_job *job, void *state, PyObject *words, PyObject *arrays, PyObject *say,
                   PyObject *facts);

/** Closes the files of runs that were dropped while the tool was in use. In run.c. */
void py_close_dropped_runs(void);

/* ---- What the module holds ---- */

extern PyType_Spec py_tracker_spec, py_run_spec, py_renderer_spec;
extern PyMethodDef py_command_functions[], py_geometry_functions[], py_grid_functions[],
    py_surface_functions[];

#endif
