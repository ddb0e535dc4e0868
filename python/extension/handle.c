/* The life of an object that owns a context, for one thread at a time. */
#include "core.h"

#include "io/try.h"

vf_status py_open_handle(py_handle *self, const char *what, const vf_context_config *where,
                         void (*release)(py_handle *self))
{
    self->what = what;
    self->release = release;
    TRY(vf_context_create(where, &self->context));
    const bool on_gpu = vf_context_describe(self->context).device == VF_DEVICE_GPU;
    self->only_in = on_gpu || self->ranks ? getpid() : 0;
    return VF_OK;
}

static bool is_orphan(const py_handle *self)
{
    return self->only_in && self->only_in != getpid();
}

bool py_enter_handle(py_handle *self)
{
    if (is_orphan(self)) {
        PyErr_Format(PyExc_RuntimeError,
                     "%s is on a GPU or on ranks, so it cannot be used after a fork; start "
                     "processes with 'spawn'",
                     self->what);
        return false;
    }
    if (!py_enter(&self->guard, self->what))
        return false;
    return self->context ||
           py_leave_handle(self, vf_fail(VF_ERROR_INPUT, "%s is closed", self->what));
}

bool py_leave_handle(py_handle *self, vf_status status)
{
    py_leave(&self->guard);
    return py_check(status);
}

static void release(py_handle *self)
{
    if (self->context)
        self->release(self);
    vf_context_destroy(self->context);
    self->context = NULL;
}

PyObject *py_close_handle(py_handle *self, PyObject *unused)
{
    if (is_orphan(self))
        return Py_NewRef(Py_None);
    if (!py_enter(&self->guard, self->what))
        return NULL;
    WITHOUT_GIL(release(self));
    py_leave(&self->guard);
    return Py_NewRef(Py_None);
}

/* What was in use at a fork is in no state to be freed. */
void py_destroy_handle(PyObject *object)
{
    py_handle *self = (py_handle *)object;
    if (self->guard.users == 0 && !is_orphan(self)) {
        release(self);
        py_free_guard(&self->guard);
    }
    Py_XDECREF(self->ranks);
    py_free_object(object);
}
