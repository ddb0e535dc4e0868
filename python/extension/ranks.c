/* The exchange interface on Python's methods, so that any MPI will do that mpi4py was built for. */
#include "core.h"

static PyObject *lend(const void *bytes, int64_t count, int access)
{
    return PyMemoryView_FromMemory(count > 0 ? (char *)bytes : "", count, access);
}

static PyObject *lend_offsets(const int64_t *offsets, int64_t ranks)
{
    return lend(offsets, (ranks + 1) * (int64_t)sizeof *offsets, PyBUF_READ);
}

static int64_t count_of(PyObject *ranks, const char *name)
{
    PyObject *value = PyObject_GetAttrString(ranks, name);
    const int64_t count = value ? PyLong_AsLongLong(value) : 0;
    Py_XDECREF(value);
    return PyErr_Occurred() ? 0 : count;
}

/* An exception stays set until the library has returned, and nothing more is sent meanwhile. */
static vf_status finish_call(PyObject *result, PyGILState_STATE gil)
{
    Py_XDECREF(result);
    PyGILState_Release(gil);
    return result ? VF_OK : vf_fail(VF_ERROR_EXCHANGE, "the communicator failed");
}

static vf_status gather(void *ranks, const void *mine, size_t bytes, void *all)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    const int64_t size = PyErr_Occurred() ? 0 : count_of(ranks, "size");
    if (size == 0)
        return finish_call(NULL, gil);
    return finish_call(PyObject_CallMethod(ranks, "gather", "y#N", bytes ? mine : "",
                                           (Py_ssize_t)bytes,
                                           lend(all, (int64_t)bytes * size, PyBUF_WRITE)),
                       gil);
}

static vf_status transpose(void *ranks, const int64_t *send, int64_t *receive)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    const int64_t bytes = PyErr_Occurred() ? 0 : count_of(ranks, "size") * (int64_t)sizeof *send;
    if (bytes == 0)
        return finish_call(NULL, gil);
    return finish_call(PyObject_CallMethod(ranks, "transpose", "NN", lend(send, bytes, PyBUF_READ),
                                           lend(receive, bytes, PyBUF_WRITE)),
                       gil);
}

static vf_status swap(void *ranks, const vf_swap *job)
{
    if (job->memory != VF_MEMORY_HOST)
        return vf_fail(VF_ERROR_INPUT, "this exchange carries host memory only");
    const PyGILState_STATE gil = PyGILState_Ensure();
    const int64_t size = PyErr_Occurred() ? 0 : count_of(ranks, "size");
    if (size == 0)
        return finish_call(NULL, gil);
    return finish_call(
        PyObject_CallMethod(ranks, "swap", "NNNN",
                            lend(job->send, job->send_offsets[size], PyBUF_READ),
                            lend_offsets(job->send_offsets, size),
                            lend(job->receive, job->receive_offsets[size], PyBUF_WRITE),
                            lend_offsets(job->receive_offsets, size)),
        gil);
}

bool py_make_exchange(PyObject *ranks, vf_exchange *exchange)
{
    *exchange = (vf_exchange){.state = ranks,
                              .gather = gather,
                              .transpose = transpose,
                              .swap = swap,
                              .use_gpu = vf_exchange_alone()->use_gpu};
    PyObject *places = PyObject_GetAttrString(ranks, "places");
    const bool well = places && PyArg_Parse(places, "(iiii)", &exchange->rank, &exchange->size,
                                            &exchange->node_rank, &exchange->node_size);
    Py_XDECREF(places);
    return well;
}
