/* Lists the rods that reach into each cell of a grid. */
#include "shapes.h"

#include "launch.h"

/* Counts the rod's cells, and with `listing` writes a pair for each. */
VF_INLINE uint32_t visit_cells(const vf_shape_args *a, int64_t index, bool listing)
{
    const vf_shape_grid *grid = &a->grid;
    const vf_rod rod = grid->rods[index];
    const float reach = vf_maxf(rod.radius, grid->least_radius) + grid->blur;
    const vf_vec half = vec_scale(rod.axis, rod.length / 2);
    const vf_vec middle = vec_sub(vec_add(rod.from, half), grid->low);
    const vf_vec size = vec(fabsf(half.x) + reach, fabsf(half.y) + reach, fabsf(half.z) + reach);
    const vf_vec low = vec_sub(middle, size), high = vec_add(middle, size);
    const float to_corner = 0.87F * grid->cell;
    uint32_t count = 0;
    for (int z = vf_shape_cell(grid, 2, low.z); z <= vf_shape_cell(grid, 2, high.z); z++)
        for (int y = vf_shape_cell(grid, 1, low.y); y <= vf_shape_cell(grid, 1, high.y); y++)
            for (int x = vf_shape_cell(grid, 0, low.x); x <= vf_shape_cell(grid, 0, high.x); x++) {
                const vf_vec centre = vec_along(
                    grid->low, vec((float)x + 0.5F, (float)y + 0.5F, (float)z + 0.5F), grid->cell);
                if (vec_length(vf_off_axis(&rod, centre)) > reach + to_corner)
                    continue;
                if (listing) {
                    const uint32_t pair = a->offsets[index] + count;
                    a->pairs.keys[pair] = (uint64_t)vf_shape_cell_index(grid, x, y, z);
                    a->pairs.values[pair] = (uint32_t)index;
                }
                count++;
            }
    return count;
}

VF_INLINE void count_shape_cells(const vf_shape_args *a, int64_t index)
{
    a->offsets[index] = visit_cells(a, index, false);
}
VF_KERNEL(count_shape_cells, vf_shape_args, VF_HEAVY)

VF_INLINE void list_shape_cells(const vf_shape_args *a, int64_t index)
{
    visit_cells(a, index, true);
}
VF_KERNEL(list_shape_cells, vf_shape_args, VF_HEAVY)

VF_INLINE void start_shape_cells(const vf_shape_args *a, int64_t cell)
{
    a->starts[cell] =
        (uint32_t)vf_count_below(a->pairs.sorted_keys, a->pairs.count, (uint64_t)cell);
}
VF_KERNEL(start_shape_cells, vf_shape_args, VF_LIGHT)
