/* The type Run, whose methods are in several files. */
#ifndef VF_PYTHON_RUN_H
#define VF_PYTHON_RUN_H

#include "core.h"

#include "io/run_reader.h"

typedef struct py_run_file {
    vf_run run;
    struct py_run_file *next_dropped;
    char path[];
} py_run_file;

typedef struct {
    PyObject base;
    py_run_file *file; /* NULL once it is closed */
} py_run;

/** Fails if the run is closed. Call it after entering the tool; it needs no GIL. */
vf_status py_require_open(const py_run *self);

PyObject *py_run_stats(py_run *self, PyObject *arguments);
PyObject *py_run_drawing(py_run *self, PyObject *arguments);

#endif
