/* The layout of a borrowed array, in the library's terms. */
#include "core.h"

/* Axes are counted from x, and those that the array lacks have one value. */
static int64_t length_along(const py_array *array, int axis)
{
    return axis < array->values.axes ? array->values.shape[array->values.axes - 1 - axis] : 1;
}

/* The stride of an axis with one value means nothing, so it is given as if packed. */
static int64_t stride_along(const py_array *array, int axis)
{
    if (length_along(array, axis) > 1)
        return array->values.strides[array->values.axes - 1 - axis];
    return axis == 0 ? (int64_t)vf_type_size(array->values.type)
                     : stride_along(array, axis - 1) * length_along(array, axis - 1);
}

static bool follows_on(const py_array *array, int axis)
{
    return stride_along(array, axis) ==
           stride_along(array, axis - 1) * length_along(array, axis - 1);
}

int64_t py_array_count(const py_array *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->values.axes; axis++)
        count *= array->values.shape[axis];
    return count;
}

bool py_is_native(const py_array *array)
{
    const int64_t size = (int64_t)vf_type_size(array->values.type);
    bool aligned = (uintptr_t)array->values.data % (size_t)size == 0;
    for (int axis = 0; axis < array->values.axes; axis++)
        aligned &= stride_along(array, axis) % size == 0;
    return aligned && !array->values.swapped;
}

bool py_has_plain_rows(const py_array *array)
{
    const int64_t size = (int64_t)vf_type_size(array->values.type);
    if (py_array_count(array) == 0)
        return true;
    return py_is_native(array) && array->values.axes <= 3 && stride_along(array, 0) == size &&
           stride_along(array, 1) >= size * length_along(array, 0);
}

bool py_is_one_field(const py_array *array)
{
    return py_array_count(array) == 0 || (py_has_plain_rows(array) && follows_on(array, 2));
}

bool py_is_packed(const py_array *array)
{
    return py_array_count(array) == 0 || (py_is_one_field(array) && follows_on(array, 1));
}

vf_field py_whole_field(const py_array *array)
{
    const int64_t size = (int64_t)vf_type_size(array->values.type);
    return (vf_field){.data = array->values.data,
                      .type = array->values.type,
                      .memory = array->memory,
                      .row_stride = py_array_count(array) ? stride_along(array, 1) / size : 0};
}

vf_strided py_strided(const py_array *array)
{
    vf_strided field = {array->values.data, array->values.type, .memory = array->memory};
    for (int axis = 0; axis < 3; axis++) {
        field.size[axis] = length_along(array, axis);
        field.stride[axis] = stride_along(array, axis);
    }
    return field;
}

vf_status py_require_field(const py_array *array, int dim, const int64_t size[3])
{
    bool fits = !array || (array->values.axes == dim && dim <= 3 && py_is_one_field(array));
    for (int axis = 0; array && fits && axis < dim; axis++)
        fits = length_along(array, axis) == size[axis];
    return fits ? VF_OK : vf_fail(VF_ERROR_INPUT, "a field has the wrong shape or layout");
}

vf_status py_require_packed(const py_array *array, vf_type type, int64_t count)
{
    if (array &&
        (array->values.type != type || py_array_count(array) != count || !py_is_packed(array)))
        return vf_fail(VF_ERROR_INPUT, "an array has the wrong dtype, size or layout");
    return VF_OK;
}

vf_status py_require_beside(const py_array *array, vf_type type, const py_array *points)
{
    if (array && array->memory != points->memory)
        return vf_fail(VF_ERROR_INPUT, "points and their values must be on one device");
    return py_require_packed(array, type, points->values.shape[0]);
}
