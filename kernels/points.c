/* Checks points, wraps them into their box, and finds their bounds. */
#include "points.h"
#include "launch.h"
#include "match.h"

VF_INLINE void note_fault(const vf_point_args *a, int64_t row, int axis, vf_fault fault)
{
    vf_atomic_max64(&a->survey->fault, ~((uint64_t)row << 4 | (uint64_t)axis << 2 | fault));
}

VF_INLINE void take_radius(const vf_point_args *a, int64_t row)
{
    const double radius = a->given_radii[row];
    const vf_fault fault = radius < 0 ? VF_POINT_OUTSIDE : vf_fault_of(radius);
    if (fault)
        note_fault(a, row, VF_RADIUS_AXIS, fault);
    a->radii[row] = radius;
}

VF_INLINE void take_points(const vf_point_args *a, int64_t row)
{
    const vf_space *space = &a->space;
    double at[3];
    vf_load_point(a->given, space->dim, (size_t)row, at);
    VF_EACH_AXIS (k, space->dim) {
        vf_fault fault = vf_fault_of(at[k]);
        if (!fault && space->axis[k] == VF_AXIS_WALLED &&
            (at[k] < space->low[k] || at[k] > space->high[k]))
            fault = VF_POINT_OUTSIDE;
        if (fault) {
            note_fault(a, row, k, fault);
            return;
        }
    }
    vf_wrap(space, space->dim, at);
    vf_store_point(a->centres, space->dim, (size_t)row, at);
    VF_EACH_AXIS (k, space->dim) {
        vf_atomic_max64(&a->survey->low[k], ~vf_ordered_bits(at[k]));
        vf_atomic_max64(&a->survey->high[k], vf_ordered_bits(at[k]));
    }
    if (a->ids)
        a->ids[row] = VF_ID_KEY(a->given_ids[row]);
    if (a->radii)
        take_radius(a, row);
}
VF_KERNEL(take_points, vf_point_args, VF_LIGHT)

VF_INLINE void check_ids(const vf_point_args *a, int64_t place)
{
    if (place > 0 && a->ids[place] <= a->ids[place - 1])
        vf_atomic_max64(&a->survey->disorder, ~(uint64_t)place);
}
VF_KERNEL(check_ids, vf_point_args, VF_LIGHT)

VF_INLINE void key_by_id(const vf_point_args *a, int64_t row)
{
    a->sort.keys[row] = a->ids[row];
    a->sort.values[row] = (uint32_t)row;
}
VF_KERNEL(key_by_id, vf_point_args, VF_LIGHT)
