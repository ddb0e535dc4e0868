/* A convex polytope that half-spaces cut down, in exact arithmetic. */
#include "polytope.h"

#include <math.h>
#include <stdlib.h>

void homogeneous_init(homogeneous *result, mpq_t parts[4])
{
    mpz_t common;
    mpz_init_set_ui(common, 1);
    for (int k = 0; k < 4; k++)
        mpz_lcm(common, common, mpq_denref(parts[k]));
    for (int k = 0; k < 4; k++) {
        mpz_init(result->v[k]);
        mpz_divexact(result->v[k], common, mpq_denref(parts[k]));
        mpz_mul(result->v[k], result->v[k], mpq_numref(parts[k]));
    }
    mpz_clear(common);
}

void homogeneous_clear(homogeneous *item)
{
    for (int k = 0; k < 4; k++)
        mpz_clear(item->v[k]);
}

static void dot(mpz_t result, const homogeneous *plane, const homogeneous *point)
{
    mpz_set_ui(result, 0);
    for (int k = 0; k < 4; k++)
        mpz_addmul(result, plane->v[k], point->v[k]);
}

static void *resized(void *memory, int count, size_t item_bytes)
{
    memory = realloc(memory, count * item_bytes);
    require(memory, "the test has too little memory");
    return memory;
}

/* Takes `point` over. */
static int add_vertex(polytope *shape, homogeneous point, int parent, int other_parent)
{
    if (shape->vertex_count == shape->vertex_capacity) {
        shape->vertex_capacity = 2 * shape->vertex_capacity + 64;
        shape->vertices = resized(shape->vertices, shape->vertex_capacity, sizeof(vertex));
    }
    vertex *added = &shape->vertices[shape->vertex_count];
    *added = (vertex){.exact = point, .parents = {parent, other_parent}, .alive = true};
    mpz_init(added->side);
    long top = 0, bottom = 0;
    const double weight = mpz_get_d_2exp(&bottom, point.v[3]);
    for (int k = 0; k < 3; k++) {
        const double part = mpz_get_d_2exp(&top, point.v[k]);
        added->rounded[k] = ldexp(part / weight, (int)(top - bottom));
    }
    return shape->vertex_count++;
}

polytope polytope_box(mpq_t ends[3][2])
{
    polytope shape = {.faces = allocate(6, sizeof(face)), .face_count = 6};
    mpq_t parts[4];
    mpq_inits(parts[0], parts[1], parts[2], parts[3], NULL);
    for (int corner = 0; corner < 8; corner++) {
        homogeneous point;
        for (int k = 0; k < 3; k++)
            mpq_set(parts[k], ends[k][corner >> k & 1]);
        mpq_set_si(parts[3], 1, 1);
        homogeneous_init(&point, parts);
        add_vertex(&shape, point, -1, -1);
    }
    for (int end = 0; end < 6; end++) {
        const int axis = end / 2, high = end % 2, u = 1 << (axis + 1) % 3, v = 1 << (axis + 2) % 3;
        face *side = &shape.faces[end];
        *side = (face){.label = -1 - end, .corner_count = 4, .corners = allocate(4, sizeof(int))};
        const int round_face[4] = {0, high ? u : v, u + v, high ? v : u};
        for (int i = 0; i < 4; i++)
            side->corners[i] = (high << axis) + round_face[i];
        for (int k = 0; k < 3; k++)
            mpq_set_si(parts[k], k == axis ? 2 * high - 1 : 0, 1);
        (high ? mpq_neg : mpq_set)(parts[3], ends[axis][high]);
        homogeneous_init(&side->plane, parts);
    }
    mpq_clears(parts[0], parts[1], parts[2], parts[3], NULL);
    return shape;
}

static void face_free(face *side)
{
    homogeneous_clear(&side->plane);
    free(side->corners);
}

void polytope_free(polytope *shape)
{
    for (int i = 0; i < shape->vertex_count; i++) {
        homogeneous_clear(&shape->vertices[i].exact);
        mpz_clear(shape->vertices[i].side);
    }
    for (int i = 0; i < shape->face_count; i++)
        face_free(&shape->faces[i]);
    free(shape->vertices);
    free(shape->faces);
}

static int side_of(const polytope *shape, int index)
{
    return mpz_sgn(shape->vertices[index].side);
}

/* The vertex where the plane crosses an edge. The edge's two faces share it. */
static int cut_edge(polytope *shape, int inner, int outer, int first_new)
{
    for (int i = first_new; i < shape->vertex_count; i++)
        if (shape->vertices[i].parents[0] == inner && shape->vertices[i].parents[1] == outer)
            return i;
    const vertex *in = &shape->vertices[inner], *out = &shape->vertices[outer];
    homogeneous point;
    mpz_t divisor;
    mpz_init(divisor);
    for (int k = 0; k < 4; k++) {
        mpz_init(point.v[k]);
        mpz_mul(point.v[k], out->side, in->exact.v[k]);
        mpz_submul(point.v[k], in->side, out->exact.v[k]);
        mpz_gcd(divisor, divisor, point.v[k]);
    }
    for (int k = 0; k < 4; k++)
        mpz_divexact(point.v[k], point.v[k], divisor);
    mpz_clear(divisor);
    return add_vertex(shape, point, inner, outer);
}

/* Returns false if the face has no area left. */
static bool cut_face(polytope *shape, face *side, int first_new)
{
    int *kept = allocate(side->corner_count + 1, sizeof *kept), count = 0;
    bool has_area = false;
    for (int i = 0; i < side->corner_count; i++) {
        const int here = side->corners[i], next = side->corners[(i + 1) % side->corner_count];
        const int sign = side_of(shape, here);
        has_area |= sign < 0;
        if (sign <= 0)
            kept[count++] = here;
        if (sign * side_of(shape, next) < 0)
            kept[count++] = sign < 0 ? cut_edge(shape, here, next, first_new)
                                     : cut_edge(shape, next, here, first_new);
    }
    free(side->corners);
    side->corners = kept;
    side->corner_count = count;
    return has_area;
}

/* The edges that lie in the plane, run backwards, bound the new face. */
static void close_cut(polytope *shape, const homogeneous *plane, int64_t label)
{
    int *following = allocate(shape->vertex_count, sizeof *following), corner = 0, count = 0;
    for (const face *side = shape->faces; side < shape->faces + shape->face_count; side++)
        for (int i = 0; i < side->corner_count; i++) {
            const int here = side->corners[i], next = side->corners[(i + 1) % side->corner_count];
            if (side_of(shape, here) == 0 && side_of(shape, next) == 0) {
                following[next] = corner = here;
                count++;
            }
        }
    face lid = {.label = label, .corner_count = count, .corners = allocate(count, sizeof(int))};
    for (int i = 0; i < count; i++, corner = following[corner])
        lid.corners[i] = corner;
    free(following);
    require(count >= 3 && corner == lid.corners[0], "the reference failed to close a cut");
    for (int k = 0; k < 4; k++)
        mpz_init_set(lid.plane.v[k], plane->v[k]);
    shape->faces = resized(shape->faces, shape->face_count + 1, sizeof lid);
    shape->faces[shape->face_count++] = lid;
}

static void relabel_face_in_plane(polytope *shape, int64_t label)
{
    for (face *side = shape->faces; side < shape->faces + shape->face_count; side++) {
        bool in_plane = side->label >= 0;
        for (int i = 0; i < side->corner_count; i++)
            in_plane &= side_of(shape, side->corners[i]) == 0;
        side->label = in_plane ? label : side->label;
    }
}

void polytope_cut(polytope *shape, const homogeneous *plane, int64_t label)
{
    bool cuts = false;
    for (vertex *each = shape->vertices; each < shape->vertices + shape->vertex_count; each++)
        if (each->alive) {
            dot(each->side, plane, &each->exact);
            each->alive = mpz_sgn(each->side) <= 0;
            cuts |= !each->alive;
        }
    if (!cuts) {
        relabel_face_in_plane(shape, label);
        return;
    }
    const int first_new = shape->vertex_count;
    int kept = 0;
    for (int i = 0; i < shape->face_count; i++) {
        face side = shape->faces[i];
        shape->faces[i] = (face){0};
        if (cut_face(shape, &side, first_new))
            shape->faces[kept++] = side;
        else
            face_free(&side);
    }
    shape->face_count = kept;
    if (kept > 0)
        close_cut(shape, plane, label);
}
