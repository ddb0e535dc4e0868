/* Decides exactly on which side of a plane a vertex lies.
 *
 * Take the planes of the vertex, then the new one, as rows (normal, offset). Their determinant is
 * negative if the vertex is beyond the new plane. It is linear in the offsets, so the same minors
 * also give its part that grows with the sides at infinity, and its change when points are given
 * tiny weights to break a tie. */
#ifndef VF_PREDICATE_H
#define VF_PREDICATE_H

#include "number.h"

typedef struct {
    number normal[DIM + 1][DIM];
    number pair[6];        /* the minors of x and y, for rows i < j */
    number minor[DIM + 1]; /* of the normals without each row */
    number sum[2], work[4];
} reckoning;

/* A running sum that alternates between two numbers, since none may be its own operand. */
typedef struct {
    number *now, *next;
} running_sum;

VF_INLINE running_sum start_sum(number two[2])
{
    const running_sum sum = {&two[0], &two[1]};
    set_number(sum.now, 0);
    return sum;
}

VF_INLINE void add_to(running_sum *sum, int sign, number *term)
{
    if (term->sign == 0)
        return;
    number *result = sum->next;
    add_numbers(result, sum->now, sign, term);
    sum->next = sum->now;
    sum->now = result;
}

/* (to - from + shift) * spacing along axis k. */
VF_INLINE void exact_gap(const site *s, double from, double to, uint32_t shift, int k,
                         number work[4], number *gap)
{
    const double spacing = s->space->spacing[k];
    const bool plain = shift == VF_NO_SHIFT && spacing == 1;
    set_number(&work[2], to);
    set_number(&work[3], from);
    add_numbers(plain ? gap : &work[0], &work[2], -1, &work[3]);
    if (plain)
        return;
    running_sum sum = {&work[0], &work[1]};
    VF_ROLLED
    for (int j = k; j < DIM; j++) {
        set_number(&work[2], vf_shift_along(shift, j));
        set_number(&work[3], s->space->cell[j][k]);
        multiply_numbers(gap, &work[2], &work[3]);
        add_to(&sum, 1, gap);
    }
    set_number(&work[2], spacing);
    multiply_numbers(gap, sum.now, &work[2]);
}

VF_INLINE int side_normal(plane_name name, int axis)
{
    return axis != side_axis(name) ? 0 : name.code & 1 ? 1 : -1;
}

VF_INLINE void exact_normal(const site *s, plane_name name, int row, reckoning *r)
{
    VF_ROLLED
    for (int k = 0; k < DIM; k++)
        if (name.point == VF_NONE)
            set_number(&r->normal[row][k], side_normal(name, k));
        else
            exact_gap(s, s->own[k], s->points[(size_t)name.point * DIM + k], name.code, k, r->work,
                      &r->normal[row][k]);
}

VF_INLINE number *exact_lift(const site *s, uint32_t point, number work[4], number *lift)
{
    set_number(&work[0], radius_of(s, point));
    set_number(&work[1], own_radius(s));
    add_numbers(&work[2], &work[0], -1, &work[1]);
    add_numbers(&work[3], &work[0], 1, &work[1]);
    multiply_numbers(lift, &work[2], &work[3]);
    return lift;
}

/* Twice the offset of a row. It is left in r->pair, which the minors no longer need. */
VF_INLINE number *exact_offset(const site *s, plane_name name, int row, reckoning *r)
{
    running_sum sum = start_sum(r->pair);
    number *term = &r->pair[2];
    if (name.point != VF_NONE) {
        VF_ROLLED
        for (int k = 0; k < DIM; k++) {
            multiply_numbers(term, &r->normal[row][k], &r->normal[row][k]);
            add_to(&sum, 1, term);
        }
        if (VF_WEIGHTED && radius_of(s, name.point) != own_radius(s))
            add_to(&sum, -1, exact_lift(s, name.point, r->work, term));
        return sum.now;
    }
    const int k = side_axis(name);
    if (!is_side(name, WALL))
        set_number(term, is_side(name, PROVISIONAL) ? s->extent : 0);
    else if (name.code & 1)
        exact_gap(s, s->own[k], s->space->high[k], VF_NO_SHIFT, k, r->work, term);
    else
        exact_gap(s, s->space->low[k], s->own[k], VF_NO_SHIFT, k, r->work, term);
    add_numbers(sum.now, term, 1, term);
    return sum.now;
}

VF_INLINE int pair_index(int i, int j)
{
    return j * (j - 1) / 2 + i;
}

VF_INLINE void exact_minors(reckoning *r)
{
    VF_ROLLED
    for (int j = 1; j <= DIM; j++) {
        VF_ROLLED
        for (int i = 0; i < j; i++) {
            multiply_numbers(&r->work[0], &r->normal[i][0], &r->normal[j][1]);
            multiply_numbers(&r->work[1], &r->normal[i][1], &r->normal[j][0]);
            add_numbers(DIM == 2 ? &r->minor[3 - i - j] : &r->pair[pair_index(i, j)], &r->work[0],
                        -1, &r->work[1]);
        }
    }
    VF_ROLLED
    for (int without = 0; DIM == 3 && without <= DIM; without++) {
        const int i = without < 1, j = 1 + (without < 2), k = 2 + (without < 3);
        multiply_numbers(&r->work[0], &r->normal[i][DIM - 1], &r->pair[pair_index(j, k)]);
        multiply_numbers(&r->work[1], &r->normal[j][DIM - 1], &r->pair[pair_index(i, k)]);
        add_numbers(&r->work[2], &r->work[0], -1, &r->work[1]);
        multiply_numbers(&r->work[0], &r->normal[k][DIM - 1], &r->pair[pair_index(i, j)]);
        add_numbers(&r->minor[without], &r->work[2], 1, &r->work[0]);
    }
}

/* How minus the determinant depends on the offset of a row, given its minor. */
VF_INLINE int cofactor_sign(int row)
{
    return (DIM - row) % 2 ? 1 : -1;
}

/* Minus the determinant if the rows in `chosen` had offset 1 and the others 0. */
VF_INLINE number *weigh_rows(reckoning *r, unsigned chosen)
{
    running_sum sum = start_sum(r->sum);
    VF_ROLLED
    for (int row = 0; row <= DIM; row++)
        if (chosen >> row & 1)
            add_to(&sum, cofactor_sign(row), &r->minor[row]);
    return sum.now;
}

/* Twice minus the determinant, with offset 0 for sides at infinity. */
VF_INLINE number *weigh_offsets(const site *s, const plane_name names[DIM + 1], reckoning *r)
{
    running_sum sum = start_sum(r->sum);
    VF_ROLLED
    for (int row = 0; row <= DIM; row++) {
        if (r->minor[row].sign == 0)
            continue;
        multiply_numbers(&r->pair[3], exact_offset(s, names[row], row, r), &r->minor[row]);
        add_to(&sum, cofactor_sign(row), &r->pair[3]);
    }
    return sum.now;
}

VF_INLINE unsigned rows_at_infinity(const plane_name *names)
{
    unsigned rows = 0;
    VF_ROLLED
    for (int row = 0; row < DIM; row++)
        rows |= (unsigned)is_side(names[row], AT_INFINITY) << row;
    return rows;
}

VF_INLINE bool comes_before(const double *a, const double *b)
{
    for (int k = 0; k < DIM; k++)
        if (a[k] != b[k])
            return a[k] < b[k];
    return false;
}

/* Lifts each point by a tiny amount, far larger than that of all points after it in the order of
 * their coordinates. Every cell sees the same amounts, so the simplices fit together. */
VF_INLINE int break_tie(const site *s, const plane_name names[DIM + 1], reckoning *r)
{
    unsigned bisectors = 0;
    VF_ROLLED
    for (int row = 0; row <= DIM; row++)
        bisectors |= (unsigned)(names[row].point != VF_NONE) << row;
    int side = -weigh_rows(r, bisectors)->sign;
    const double *decider = side ? s->own : NULL;
    VF_ROLLED
    for (int row = 0; row <= DIM; row++) {
        const int sign = r->minor[row].sign;
        if (sign == 0 || names[row].point == VF_NONE)
            continue;
        const double *point = s->points + (size_t)names[row].point * DIM;
        if (!decider || comes_before(point, decider)) {
            decider = point;
            side = cofactor_sign(row) * sign;
        }
    }
    return side == 1 || side == -1 ? side : (int)UNDECIDED;
}

/* The commonest tie is among the corners of an upright box, as on any lattice, perhaps with one
 * side at infinity. No sign changes if
 * that box is scaled to a unit cube, where no number is long. Returns false for other points. */
VF_INLINE bool set_unit_cube(const site *s, const plane_name names[DIM + 1], reckoning *r)
{
    double far_side[3] = {s->own[0], s->own[1], s->own[2]};
    int sides = 0;
    VF_ROLLED
    for (int row = 0; row <= DIM; row++) {
        if (is_side(names[row], AT_INFINITY) && sides++ == 0) {
            VF_EACH_AXIS (k, DIM)
                set_number(&r->normal[row][k], side_normal(names[row], k));
            continue;
        }
        if (names[row].point == VF_NONE || names[row].code != VF_NO_SHIFT ||
            lift_of(s, names[row].point) != 0)
            return false;
        VF_EACH_AXIS (k, DIM) {
            const double at = s->points[(size_t)names[row].point * DIM + k], own = s->own[k];
            if (at != own && far_side[k] != own && far_side[k] != at)
                return false;
            far_side[k] = at != own ? at : far_side[k];
            set_number(&r->normal[row][k], (at > own) - (at < own));
        }
    }
    return true;
}

/* Besides a sign: the plane is that of a face, which TWIN leaves as it is. With TAKES_FACE + i the
 * new point is the true neighbour behind the vertex's face i. */
enum { TWIN = UNDECIDED + 1, TAKES_FACE };

/* Weighted points in one line may share a plane. The farthest has all that lies beyond it, and
 * leaves those between a cell of no volume. The minors are those of a vertex on the new plane. */
VF_INLINE int settle_shared_plane(const plane_name names[DIM + 1], reckoning *r)
{
    int face = 0, leanings = 0;
    VF_ROLLED
    for (int row = 0; row < DIM; row++) {
        if (r->minor[row].sign == UNDECIDED)
            return UNDECIDED;
        face = r->minor[row].sign ? row : face;
        leanings += r->minor[row].sign != 0;
    }
    if (leanings != 1 || names[face].point == VF_NONE)
        return 0;
    const int farther = weigh_rows(r, 1U << face | 1U << DIM)->sign;
    return farther == UNDECIDED ? farther : farther > 0 ? TAKES_FACE + face : 0;
}

/* 1 if the vertex of the first planes is beyond the last, -1 if within, 0 if on it. */
VF_INLINE int exact_side(const site *s, const plane_name names[DIM + 1], bool break_ties,
                         reckoning *r)
{
    const bool in_box = set_unit_cube(s, names, r);
    if (in_box && !break_ties && !rows_at_infinity(names))
        return 0;
    VF_ROLLED
    for (int row = 0; row <= DIM && !in_box; row++)
        exact_normal(s, names[row], row, r);
    exact_minors(r);
    int side = weigh_rows(r, rows_at_infinity(names))->sign;
    if (side == 0 && !in_box)
        side = weigh_offsets(s, names, r)->sign;
    if (VF_WEIGHTED)
        return side == 0 ? settle_shared_plane(names, r) : side;
    return side == 0 && break_ties ? break_tie(s, names, r) : side;
}

#endif
