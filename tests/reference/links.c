/* Links from Voronoi or Laguerre cells, each cut out of the box by the bisectors of all other
 * centres. */
#include "obstacles.h"
#include "reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    link_key link;
    double distance;
} rival;

typedef struct {
    const space *where;
    const field *masked; /* or NULL */
    const results *got;
    results *expected;
    int far_exponent; /* no Voronoi vertex is as far as 2 to this power */
    int open_ends;    /* as bits of `touches` */
    double largest;   /* of the radii */
    rival *rivals;
    polytope cell;
} builder;

static double length_of(const space *where, const double v[3])
{
    return hypot(hypot(v[0] * where->scale[0], v[1] * where->scale[1]), v[2] * where->scale[2]);
}

static void widen_exponents(double x, int *lowest, int *highest)
{
    if (x != 0) {
        *lowest = (int)fmin(*lowest, ilogb(x) - DBL_MANT_DIG);
        *highest = (int)fmax(*highest, ilogb(x) + 8);
    }
}

/* By Cramer's rule, a vertex is a polynomial of degree 4 in the coordinates over a non-zero one of
 * degree 3, and all coordinates are multiples of 2^lowest. */
static int far_exponent(const space *where, const results *frame)
{
    int lowest = 0, highest = 8;
    for (int k = 0; k < 3; k++) {
        widen_exponents(where->box.low[k], &lowest, &highest);
        widen_exponents(where->box.high[k], &lowest, &highest);
        for (int j = 0; j < 3; j++)
            widen_exponents(where->cell[k][j], &lowest, &highest);
        for (int64_t i = 0; i < frame->frame.droplets; i++) {
            widen_exponents(frame->droplets[i].centre[k], &lowest, &highest);
            widen_exponents(frame->droplets[i].radius, &lowest, &highest);
        }
    }
    return 4 * highest - 3 * lowest;
}

static polytope whole_space(const builder *job, const double centre[3])
{
    const vf_box *box = &job->where->box;
    mpq_t ends[3][2], origin;
    mpq_init(origin);
    for (int end = 0; end < 6; end++) {
        const int k = end / 2, high = end % 2;
        mpq_ptr at = ends[k][high];
        mpq_init(at);
        if (box->axis[k] == VF_AXIS_WALLED) {
            mpq_set_d(at, high ? box->high[k] : box->low[k]);
            mpq_set_d(origin, centre[k]);
            mpq_sub(at, at, origin);
        } else {
            mpq_set_si(at, 2 * high - 1, 1);
            mpq_mul_2exp(at, at, (mp_bitcnt_t)job->far_exponent);
        }
    }
    const polytope cell = polytope_box(ends);
    for (int end = 0; end < 6; end++)
        mpq_clear(ends[end / 2][end % 2]);
    mpq_clear(origin);
    return cell;
}

/* With d the offset of the rival and w the squared scale: the sum of w d (2 x - d) is at most the
 * square of the cell's own radius less that of the rival's. */
static void cut_by_bisector(builder *job, int64_t label)
{
    const link_key link = job->rivals[label].link;
    const droplet_row *droplets = job->expected->droplets;
    mpq_t parts[4], offset, factor, term;
    mpq_inits(parts[0], parts[1], parts[2], parts[3], offset, factor, term, NULL);
    for (int k = 0; k < job->where->dim; k++) {
        mpq_set_d(offset, droplets[link.b].centre[k]);
        mpq_set_d(term, droplets[link.a].centre[k]);
        mpq_sub(offset, offset, term);
        for (int j = k; j < 3; j++)
            if (link.shift[j] != 0) {
                mpq_set_d(term, job->where->cell[j][k]);
                mpq_set_si(factor, link.shift[j], 1);
                mpq_mul(term, term, factor);
                mpq_add(offset, offset, term);
            }
        mpq_set_d(factor, job->where->scale[k]);
        mpq_mul(factor, factor, factor);
        mpq_mul(factor, factor, offset);
        mpq_add(parts[k], factor, factor);
        mpq_mul(term, factor, offset);
        mpq_sub(parts[3], parts[3], term);
    }
    for (int own = 0; own < 2; own++) {
        mpq_set_d(term, droplets[own ? link.a : link.b].radius);
        mpq_mul(term, term, term);
        (own ? mpq_sub : mpq_add)(parts[3], parts[3], term);
    }
    homogeneous plane;
    homogeneous_init(&plane, parts);
    polytope_cut(&job->cell, &plane, label);
    homogeneous_clear(&plane);
    mpq_clears(parts[0], parts[1], parts[2], parts[3], offset, factor, term, NULL);
}

static int compare_rivals(const void *left, const void *right)
{
    const rival *p = left, *q = right;
    return (p->distance > q->distance) - (p->distance < q->distance);
}

/* Every image of every other centre, nearest first. */
static int64_t list_rivals(builder *job, int64_t a)
{
    static image images[MAX_IMAGES];
    const droplet_row *droplets = job->expected->droplets;
    int64_t count = 0;
    for (int64_t b = 0; b < job->expected->frame.droplets; b++) {
        if (droplets[b].twin >= 0)
            continue;
        const int listed = list_images(job->where, droplets[a].centre, droplets[b].centre, images);
        for (const image *each = images; each < images + listed; each++) {
            const link_key link = {a, b, {each->shift[0], each->shift[1], each->shift[2]}};
            if (compare_links(&link, &(link_key){.a = a, .b = a}) != 0)
                job->rivals[count++] = (rival){link, sqrt(each->distance_squared)};
        }
    }
    qsort(job->rivals, (size_t)count, sizeof(rival), compare_rivals);
    return count;
}

/* The distance of the farthest vertex that is nearer than `limit`. */
static double cell_radius(const builder *job, double limit)
{
    double radius = 0;
    for (int i = 0; i < job->cell.vertex_count; i++)
        if (job->cell.vertices[i].alive) {
            const double distance = length_of(job->where, job->cell.vertices[i].rounded);
            if (distance <= limit)
                radius = fmax(radius, distance);
        }
    return radius;
}

/* No rival that is farther off touches the cell. */
static double cell_reach(const builder *job)
{
    const double radius = cell_radius(job, INFINITY);
    return radius + hypot(radius, job->largest);
}

/* Of rivals that share a plane the farthest comes last, and so is the neighbour. */
static void build_cell(builder *job, int64_t a)
{
    const space *where = job->where;
    const double rounding = 1e-9 * (where->cell[0][0] + where->cell[1][1] + where->cell[2][2]);
    const int64_t count = list_rivals(job, a);
    job->cell = whole_space(job, job->expected->droplets[a].centre);
    for (int64_t i = 0; i < count && job->cell.face_count > 0; i++) {
        if (i % 8 == 0 && job->rivals[i].distance > 1.001 * cell_reach(job) + rounding)
            break;
        cut_by_bisector(job, i);
    }
}

static double far_away(const builder *job)
{
    return fmin(ldexp(0.5, job->far_exponent), DBL_MAX);
}

/* Returns the area of a face, and adds the volume of its pyramid over the centre. */
static double measure_face(const builder *job, const face *side, double *volume)
{
    const vertex *vertices = job->cell.vertices;
    const double *apex = vertices[side->corners[0]].rounded, *scale = job->where->scale;
    double normal[3] = {0};
    for (int i = 0; i < side->corner_count; i++) {
        const double *p = vertices[side->corners[i]].rounded;
        const double *q = vertices[side->corners[(i + 1) % side->corner_count]].rounded;
        if (length_of(job->where, p) > far_away(job))
            return *volume = INFINITY;
        for (int k = 0; k < 3; k++) {
            const int u = (k + 1) % 3, v = (k + 2) % 3;
            normal[k] +=
                scale[u] * scale[v] / 2 *
                ((p[u] - apex[u]) * (q[v] - apex[v]) - (p[v] - apex[v]) * (q[u] - apex[u]));
        }
    }
    for (int k = 0; k < 3 && isfinite(*volume); k++)
        *volume += normal[k] * apex[k] * scale[k] / 3;
    return hypot(hypot(normal[0], normal[1]), normal[2]);
}

/* Face corners may be rounded, so the library decides a face that only grazes the fluid. */
static bool lies_on_solid(const builder *job, const face *side, link_key link)
{
    const double *centre = job->expected->droplets[link.a].centre, graze = 1e-7;
    if (!job->masked || face_meets_fluid(job->masked, centre, &job->cell, side, -graze))
        return false;
    return !face_meets_fluid(job->masked, centre, &job->cell, side, graze) ||
           !find_link(job->got, link);
}

static void add_link(builder *job, link_row link, double tolerance)
{
    const link_key canonical = canonical_link(link.key);
    const link_row *got = find_link(job->got, canonical);
    if (compare_links(&canonical, &link.key) != 0)
        return;
    if (got)
        forgive(&link.area, got->area, tolerance);
    results *expected = job->expected;
    expected->links = realloc(expected->links, (expected->frame.links + 1) * sizeof link);
    require(expected->links, "the test has too little memory");
    expected->links[expected->frame.links++] = link;
}

static void read_cell(builder *job, droplet_row *droplet, const droplet_row *got)
{
    const int dim = job->where->dim;
    const double radius = cell_radius(job, far_away(job)), precision = 1e-8;
    for (const face *side = job->cell.faces; side < job->cell.faces + job->cell.face_count;
         side++) {
        const double area = measure_face(job, side, &droplet->volume);
        if (side->label < 0) {
            droplet->touches |= (1 << (-1 - side->label)) & ((1 << 2 * dim) - 1);
        } else if (lies_on_solid(job, side, job->rivals[side->label].link)) {
            droplet->touches |= VF_TOUCH_OBSTACLE;
        } else {
            droplet->neighbours++;
            add_link(job, (link_row){job->rivals[side->label].link, area},
                     precision * pow(radius, dim - 1));
        }
    }
    /* The border counts, and the library may count what is all but on it. */
    const double margin = got->touches & VF_TOUCH_OBSTACLE ? 1e-6 : 1e-12;
    if (job->masked && job->cell.face_count > 0 &&
        cell_holds_solid_site(job->masked, droplet->centre, &job->cell, margin))
        droplet->touches |= VF_TOUCH_OBSTACLE;
    forgive(&droplet->volume, got->volume, precision * pow(radius, dim));
    /* Which side of the hull an open cell is on is not defined, only that it is on one. */
    if ((droplet->touches & job->open_ends) && (got->touches & job->open_ends))
        droplet->touches = (droplet->touches & ~job->open_ends) | (got->touches & job->open_ends);
}

static void find_twins(results *frame)
{
    for (int64_t b = 0; b < frame->frame.droplets; b++) {
        const double *q = frame->droplets[b].centre;
        int64_t a = -1;
        for (int64_t i = 0; i < frame->frame.droplets; i++) {
            const double *p = frame->droplets[i].centre;
            if (p[0] == q[0] && p[1] == q[1] && p[2] == q[2] &&
                (a < 0 || frame->droplets[i].radius > frame->droplets[a].radius))
                a = i;
        }
        frame->droplets[b].twin = a != b ? a : -1;
        if (a != b && frame->frame.coincident++ == 0) {
            frame->frame.coincident_pair[0] = a;
            frame->frame.coincident_pair[1] = b;
        }
    }
}

/* Returns the largest. Those of points are the library's, which test_laguerre.c checks. */
static double set_radii(const space *where, const field *grid, const results *got,
                        results *expected)
{
    double largest = 0;
    for (int64_t i = 0; i < expected->frame.droplets && i < got->rows[VF_TABLE_DROPLETS]; i++) {
        double *radius = &expected->droplets[i].radius;
        const double size = expected->droplets[i].size * where->scale[1] * where->scale[2];
        if (grid && grid->config.neighbours == VF_NEIGHBOURS_LAGUERRE)
            *radius = where->dim == 2 ? sqrt(size / M_PI) : cbrt(size * 3 / (4 * M_PI));
        forgive(radius, got->droplets[i].radius, grid ? 4 * DBL_EPSILON * *radius : INFINITY);
        largest = fmax(largest, *radius);
    }
    return largest;
}

void reference_links(const space *where, const field *grid, const results *got, results *expected)
{
    const double largest = set_radii(where, grid, got, expected);
    builder job = {.where = where,
                   .masked = grid && grid->mask ? grid : NULL,
                   .largest = largest,
                   .got = got,
                   .expected = expected,
                   .far_exponent = far_exponent(where, expected),
                   .rivals = allocate(expected->frame.droplets * MAX_IMAGES, sizeof(rival))};
    for (int k = 0; k < where->dim; k++)
        if (where->box.axis[k] == VF_AXIS_OPEN)
            job.open_ends |= (VF_TOUCH_LEFT | VF_TOUCH_RIGHT) << 2 * k;
    expected->links = allocate(0, sizeof(link_row));
    find_twins(expected);
    for (int64_t a = 0; a < expected->frame.droplets; a++)
        if (expected->droplets[a].twin < 0) {
            build_cell(&job, a);
            read_cell(&job, &expected->droplets[a],
                      a < got->rows[VF_TABLE_DROPLETS] ? &got->droplets[a] : &(droplet_row){0});
            polytope_free(&job.cell);
        }
    expected->rows[VF_TABLE_LINKS] = expected->frame.links;
    qsort(expected->links, (size_t)expected->frame.links, sizeof(link_row), compare_links);
    free(job.rivals);
}
