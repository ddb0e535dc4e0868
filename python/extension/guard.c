/* A lock that raises an exception where a plain one would hang. Its counts change under the GIL,
 * which a thread also holds when it forks. */
#include "core.h"

enum { MICROSECONDS_BETWEEN_SIGNALS = 50000 };

static bool wait_for(PyThread_type_lock lock)
{
    bool held = PyThread_acquire_lock(lock, NOWAIT_LOCK);
    while (!held && PyErr_CheckSignals() == 0)
        WITHOUT_GIL(held = PyThread_acquire_lock_timed(lock, MICROSECONDS_BETWEEN_SIGNALS, 0) ==
                           PY_LOCK_ACQUIRED);
    return held;
}

bool py_enter(py_guard *guard, const char *what)
{
    const pid_t process = getpid();
    const unsigned long thread = PyThread_get_thread_ident();
    if (guard->users > 0 && guard->process != process) {
        PyErr_Format(PyExc_RuntimeError,
                     "%s was in use when this process was forked; start processes with 'spawn'",
                     what);
        return false;
    }
    if (guard->owner == thread) {
        PyErr_Format(PyExc_RuntimeError, "%s is in use by the call that this one interrupts", what);
        return false;
    }
    if (!guard->lock && !(guard->lock = PyThread_allocate_lock())) {
        PyErr_NoMemory();
        return false;
    }
    guard->process = process;
    guard->users++;
    const bool held = wait_for(guard->lock);
    if (held)
        guard->owner = thread;
    else
        guard->users--;
    return held;
}

void py_leave(py_guard *guard)
{
    guard->owner = 0;
    guard->users--;
    PyThread_release_lock(guard->lock);
}

void py_free_guard(py_guard *guard)
{
    if (guard->lock)
        PyThread_free_lock(guard->lock);
}
