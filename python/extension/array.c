/* The type Array: it borrows the memory of a buffer or of a DLPack capsule. */
#include "core.h"

#include "dlpack.h"
#include "io/values.h"

PyObject *py_array_type;

static bool set_layout(py_array *self, int axes, const int64_t *shape, const int64_t *strides,
                       int64_t stride_bytes, int64_t value_bytes)
{
    if (axes < 0 || axes > VF_ARRAY_AXES) {
        PyErr_Format(PyExc_ValueError, "the array has %d axes, and at most %d can be read", axes,
                     VF_ARRAY_AXES);
        return false;
    }
    self->values.axes = axes;
    int64_t packed = value_bytes;
    for (int axis = axes - 1; axis >= 0; axis--) {
        self->values.shape[axis] = shape[axis];
        self->values.strides[axis] = strides ? strides[axis] * stride_bytes : packed;
        packed *= strides ? 1 : shape[axis];
    }
    return true;
}

static char kind_of_format(const char *format)
{
    if (strlen(format) != 1)
        return 0;
    return strchr("efd", *format)       ? 'f'
           : strchr("bhilqn", *format)  ? 'i'
           : strchr("?BHILQN", *format) ? 'u'
                                        : 0;
}

static bool borrow_buffer(py_array *self, PyObject *source)
{
    Py_buffer *buffer = &self->buffer;
    if (PyObject_GetBuffer(source, buffer, PyBUF_RECORDS_RO) != 0)
        return false;
    const char *format = buffer->format ? buffer->format : "B";
    self->values.data = buffer->buf;
    self->values.swapped = *format == (VF_HOST_IS_BIG_ENDIAN ? '<' : '>');
    self->read_only = buffer->readonly;
    self->has_type = vf_type_find(kind_of_format(format + strspn(format, "@=<>^")),
                                  (size_t)buffer->itemsize, &self->values.type);
    return set_layout(self, buffer->ndim, buffer->shape, buffer->strides, 1, buffer->itemsize);
}

static bool describe_tensor(py_array *self, const dl_tensor *tensor)
{
    const int device = tensor->device_type, code = tensor->code;
    if (device == DL_CUDA || device == DL_CUDA_MANAGED) {
        self->memory = VF_MEMORY_GPU;
    } else if (device != DL_CPU && device != DL_CUDA_HOST) {
        PyErr_Format(PyExc_ValueError, "the array is on DLPack device type %d", device);
        return false;
    }
    const char kind = code == DL_FLOAT                     ? 'f'
                      : code == DL_INT                     ? 'i'
                      : code == DL_UINT || code == DL_BOOL ? 'u'
                                                           : 0;
    const int64_t size = tensor->bits / 8;
    self->has_type = tensor->lanes == 1 && tensor->bits % 8 == 0 &&
                     vf_type_find(kind, (size_t)size, &self->values.type);
    self->values.data = tensor->data ? (const char *)tensor->data + tensor->byte_offset : NULL;
    if (!set_layout(self, tensor->axes, tensor->shape, tensor->strides, size, size))
        return false;
    if (!tensor->data && py_array_count(self) > 0)
        PyErr_SetString(PyExc_ValueError, "the array has a shape, but no memory");
    return !PyErr_Occurred();
}

static void release_managed(void *tensor)
{
    dl_managed *managed = tensor;
    if (managed->deleter)
        managed->deleter(managed);
}

static void release_versioned(void *tensor)
{
    dl_versioned *versioned = tensor;
    if (versioned->deleter)
        versioned->deleter(versioned);
}

/* The new name tells the capsule that releasing the tensor is now up to us. */
static bool borrow_tensor(py_array *self, PyObject *capsule)
{
    const bool has_version = PyCapsule_IsValid(capsule, "dltensor_versioned");
    void *tensor = PyCapsule_GetPointer(capsule, has_version ? "dltensor_versioned" : "dltensor");
    if (!tensor ||
        PyCapsule_SetName(capsule, has_version ? "used_dltensor_versioned" : "used_dltensor") != 0)
        return false;
    self->tensor = tensor;
    self->release = has_version ? release_versioned : release_managed;
    if (!has_version)
        return describe_tensor(self, &((const dl_managed *)tensor)->tensor);
    const dl_versioned *versioned = tensor;
    if (versioned->major != DL_MAJOR_VERSION) {
        PyErr_Format(PyExc_BufferError, "the array speaks DLPack %u, not 1", versioned->major);
        return false;
    }
    /* What is written to a copy would be lost. */
    self->read_only = versioned->flags & (DL_READ_ONLY | DL_COPIED);
    return describe_tensor(self, &versioned->tensor);
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    PyObject *source = NULL;
    if (!PyArg_UnpackTuple(arguments, "Array", 1, 1, &source))
        return NULL;
    PyObject *self = PyType_GenericAlloc(type, 0);
    const bool is_capsule = PyCapsule_CheckExact(source);
    return py_keep_if(
        self && (is_capsule ? borrow_tensor : borrow_buffer)((py_array *)self, source), self);
}

static void destroy(PyObject *object)
{
    py_array *self = (py_array *)object;
    PyObject *kind = NULL, *error = NULL, *traceback = NULL;
    PyErr_Fetch(&kind, &error, &traceback); /* a deleter may run Python code */
    if (self->release)
        self->release(self->tensor);
    PyBuffer_Release(&self->buffer);
    PyErr_Restore(kind, error, traceback);
    py_free_object(object);
}

int py_an_array(PyObject *object, void *array)
{
    if (!Py_IS_TYPE(object, (PyTypeObject *)py_array_type) || !((py_array *)object)->has_type) {
        PyErr_SetString(PyExc_TypeError, "an Array of numbers is needed");
        return false;
    }
    *(py_array **)array = (py_array *)object;
    return true;
}

int py_an_array_or_none(PyObject *object, void *array)
{
    *(py_array **)array = NULL;
    return object == Py_None || py_an_array(object, array);
}

static PyObject *get_shape(PyObject *self, void *unused)
{
    const vf_array *values = &((py_array *)self)->values;
    PyObject *shape = PyTuple_New(values->axes);
    for (int axis = 0; shape && axis < values->axes; axis++) {
        PyObject *length = PyLong_FromLongLong(values->shape[axis]);
        shape = py_keep_if(length && PyTuple_SetItem(shape, axis, length) == 0, shape);
    }
    return shape;
}

static PyObject *get_dtype(PyObject *object, void *unused)
{
    const py_array *self = (py_array *)object;
    return py_text(self->has_type ? vf_type_name(self->values.type) : "");
}

static PyObject *get_on_gpu(PyObject *self, void *unused)
{
    return PyBool_FromLong(((py_array *)self)->memory == VF_MEMORY_GPU);
}

static PyObject *get_read_only(PyObject *self, void *unused)
{
    return PyBool_FromLong(((py_array *)self)->read_only);
}

static PyObject *get_is_native(PyObject *self, void *unused)
{
    return PyBool_FromLong(py_is_native((py_array *)self));
}

static PyObject *get_has_plain_rows(PyObject *self, void *unused)
{
    return PyBool_FromLong(py_has_plain_rows((py_array *)self));
}

static PyObject *get_is_one_field(PyObject *self, void *unused)
{
    return PyBool_FromLong(py_is_one_field((py_array *)self));
}

static PyObject *get_is_packed(PyObject *self, void *unused)
{
    return PyBool_FromLong(py_is_packed((py_array *)self));
}

static PyGetSetDef properties[] = {{"shape", .get = get_shape},
                                   {"dtype", .get = get_dtype},
                                   {"on_gpu", .get = get_on_gpu},
                                   {"read_only", .get = get_read_only},
                                   {"is_native", .get = get_is_native},
                                   {"has_plain_rows", .get = get_has_plain_rows},
                                   {"is_one_field", .get = get_is_one_field},
                                   {"is_packed", .get = get_is_packed},
                                   {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_getset, properties}, {0}};

PyType_Spec py_array_spec = {"voroflip._core.Array", sizeof(py_array), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
