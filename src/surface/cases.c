/* Derives the faces of a cell from which of its corners are inside.
 *
 * The surface crosses each of the cube's six walls in segments that depend on that wall's corners
 * alone, so neighbouring cells agree. The segments close into loops, and each loop is filled with
 * triangles whose other edges keep out of the walls, where a neighbour could repeat them. */
#include "surfacer.h"

/* Here a vertex is its corner << 3 | its side. */
enum { NAMES = 64, NO_VERTEX = -1, LONGEST_LOOP = 12 };

static int vertex_on(int inside, int axis)
{
    return inside << 3 | (2 * axis + (inside >> axis & 1));
}

static int axis_of(int vertex)
{
    return (vertex & 7) / 2;
}

/* Twice the coordinate of the middle of its edge. */
static int place_of(int vertex, int axis)
{
    return axis == axis_of(vertex) ? 1 : 2 * (vertex >> 3 >> axis & 1);
}

/* Sets next[a] = b for each segment on one wall. Seen from outside, the body is on its right. */
static void cross_wall(int pattern, int axis, int end, bool joined, int next[NAMES])
{
    const int u = 1 << (axis + 2 - end) % 3, v = 1 << (axis + 1 + end) % 3, first = end << axis;
    const int corners[4] = {first, first + u, first + u + v, first + v}; /* anticlockwise */
    int crossings[4], count = 0, first_entry = 0;
    for (int i = 0; i < 4; i++) {
        const int from = corners[i], to = corners[(i + 1) % 4];
        const bool enters = pattern >> to & 1;
        if (enters == (pattern >> from & 1))
            continue;
        first_entry = enters ? count % 2 : first_entry;
        crossings[count++] = vertex_on(enters ? to : from, vf_lowest_bit((uint64_t)(from ^ to)));
    }
    for (int i = first_entry; i < count; i += 2)
        next[crossings[i]] = crossings[(i + (joined ? count - 1 : 1)) % count];
}

static void add_face(vf_cell_case *faces, int dim, const int *vertices)
{
    for (int k = 0; k < dim; k++)
        faces->vertices[faces->faces * dim + k] =
            (uint16_t)(((vertices[k] >> 4) * 8 + (vertices[k] & 7)) << 8 | (vertices[k] >> 3 & 1));
    faces->faces++;
}

static bool share_a_wall(int a, int b)
{
    bool shared = false;
    for (int axis = 0; axis < 3; axis++)
        shared |= place_of(a, axis) == place_of(b, axis) && place_of(a, axis) != 1;
    return shared;
}

static double area_of(int a, int b, int c)
{
    int squared = 0;
    for (int k = 0; k < 3; k++) {
        const int i = (k + 1) % 3, j = (k + 2) % 3;
        const int cross = (place_of(b, i) - place_of(a, i)) * (place_of(c, j) - place_of(a, j)) -
                          (place_of(b, j) - place_of(a, j)) * (place_of(c, i) - place_of(a, i));
        squared += cross * cross;
    }
    return sqrt(squared);
}

/* The least area that fills the loop from `first` to `last`. Adds those triangles to `faces`,
 * unless it is NULL. */
static double fill_loop(const int *loop, int first, int last, vf_cell_case *faces)
{
    double least = last == first + 1 ? 0 : INFINITY;
    int best = 0;
    for (int apex = first + 1; apex < last; apex++) {
        if ((apex > first + 1 && share_a_wall(loop[first], loop[apex])) ||
            (apex < last - 1 && share_a_wall(loop[apex], loop[last])))
            continue;
        const double area = area_of(loop[first], loop[apex], loop[last]) +
                            fill_loop(loop, first, apex, NULL) + fill_loop(loop, apex, last, NULL);
        best = area < least ? apex : best;
        least = vf_min(area, least);
    }
    if (faces && best) {
        add_face(faces, 3, (int[]){loop[first], loop[best], loop[last]});
        fill_loop(loop, first, best, faces);
        fill_loop(loop, best, last, faces);
    }
    return least;
}

static void fill_loops(int next[NAMES], vf_cell_case *faces)
{
    for (int start = 0; start < NAMES; start++) {
        int loop[LONGEST_LOOP], length = 0;
        for (int vertex = start; next[vertex] != NO_VERTEX; length++) {
            loop[length] = vertex;
            vertex = next[vertex];
            next[loop[length]] = NO_VERTEX;
        }
        if (length > 0)
            fill_loop(loop, 0, length - 1, faces);
    }
}

static bool is_a_long_diagonal(int pattern)
{
    return pattern && pattern == ((pattern & -pattern) | 128 >> vf_lowest_bit((uint64_t)pattern));
}

/* Two opposite corners share no wall, so a tube joins their loops. */
static void make_tube(const int next[NAMES], vf_cell_case *faces)
{
    for (int a = 0; a < NAMES; a++)
        if (next[a] != NO_VERTEX) {
            const int apex = vertex_on(7 - (a >> 3), 3 - axis_of(a) - axis_of(next[a]));
            add_face(faces, 3, (int[]){a, next[a], apex});
        }
}

void vf_derive_cases(int dim, bool joined, vf_cell_case cases[VF_CASES])
{
    for (int pattern = 0; pattern < VF_CASES; pattern++) {
        vf_cell_case *faces = &cases[pattern];
        *faces = (vf_cell_case){0};
        int next[NAMES];
        for (int vertex = 0; vertex < NAMES; vertex++)
            next[vertex] = NO_VERTEX;
        if (dim == 2) {
            cross_wall(pattern, 1, 0, joined, next);
            for (int vertex = 0; vertex < NAMES; vertex++)
                if (next[vertex] != NO_VERTEX)
                    add_face(faces, 2, (int[]){next[vertex], vertex});
            continue;
        }
        for (int wall = 0; wall < 6; wall++)
            cross_wall(pattern, wall / 2, wall % 2, joined, next);
        if (joined && is_a_long_diagonal(pattern))
            make_tube(next, faces);
        else
            fill_loops(next, faces);
    }
}
