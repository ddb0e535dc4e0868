/* Keeps the books of matching by flow: who is in doubt, who claims whom, and what comes of it. */
#include "flow.h"
#include "launch.h"
#include "sweep.h"

VF_INLINE void mark_doubts(const vf_claim_args *a, int64_t own)
{
    const vf_pair_args *p = &a->pairs;
    const uint32_t partner = p->own.fates[own].partner;
    a->doubts[own] = VF_DOUBT_NONE;
    if (vf_is_in_doubt(p, own))
        a->doubts[own] = VF_DOUBT_MOVE;
    else if (partner != VF_NONE && p->own.sizes &&
             vf_mismatch2(p->dim, p->own.sizes[own],
                          p->other.sizes[vf_position(&p->other.directory, partner)]) >
                 VF_USUAL_TOLERANCE * VF_USUAL_TOLERANCE)
        a->doubts[own] = VF_DOUBT_SIZE;
}
VF_KERNEL(mark_doubts, vf_claim_args, VF_LIGHT)

/* How many of a droplet's neighbours are in this much doubt, or more. */
VF_INLINE uint32_t doubts_round(const vf_claim_args *a, int64_t own, vf_doubt least)
{
    const vf_pair_args *p = &a->pairs;
    uint32_t count = 0;
    for (uint32_t i = p->past_offsets[own]; i < p->past_offsets[own + 1]; i++)
        count +=
            a->doubts[vf_position(&p->own.directory, vf_link_droplet(p->past_links[i]))] >= least;
    return count;
}

VF_INLINE void count_crowded_doubts(const vf_claim_args *a, int64_t own)
{
    const uint32_t *offsets = a->pairs.past_offsets + own;
    if (a->doubts[own] == VF_DOUBT_MOVE &&
        3 * doubts_round(a, own, VF_DOUBT_SIZE) >= offsets[1] - offsets[0])
        vf_atomic_add64(&a->sums->count, 1);
}
VF_KERNEL(count_crowded_doubts, vf_claim_args, VF_LIGHT)

/* Specks count for less, and a giant not for everything. */
VF_INLINE void add_weight(const vf_claim_args *a, int64_t own)
{
    const int64_t *sizes = a->pairs.own.sizes;
    vf_atomic_add64(&a->sums->count, sizes ? (uint64_t)sqrt((double)sizes[own]) : 1);
}
VF_KERNEL(add_weight, vf_claim_args, VF_LIGHT)

VF_INLINE void start_courses(const vf_claim_args *a, int64_t own)
{
    const vf_pair_args *p = &a->pairs;
    const vf_fate fate = p->own.fates[own];
    vf_course course = {0, {0, 0, 0}, 0, VF_COURSE_OPEN, {fate.partner, VF_NONE}, fate.shift};
    if (p->own.stars[own].twin != VF_NONE) {
        course.state = VF_COURSE_SHUT;
    } else if (a->trusts_nearest && fate.partner != VF_NONE && !a->doubts[own] &&
               !doubts_round(a, own, VF_DOUBT_MOVE)) {
        double from[3];
        vf_load_point(p->own.centres, p->dim, (size_t)own, from);
        const size_t partner = vf_position(&p->other.directory, fate.partner);
        const vf_found to =
            vf_way_to(&a->space, p->dim, from, p->other.centres + partner * p->dim, 0, fate.shift);
        VF_EACH_AXIS (k, 3)
            course.move[k] = to.way[k];
        course.state = VF_COURSE_SETTLED;
    }
    a->courses[own] = course;
}
VF_KERNEL(start_courses, vf_claim_args, VF_LIGHT)

/* A letter's value is 1 + its writer's index. */
VF_INLINE void write_letters(const vf_claim_args *a, int64_t own)
{
    const uint32_t state = a->courses[own].state;
    uint32_t to = VF_NONE;
    if (a->post == VF_POST_MATCHES)
        to = state == VF_COURSE_SETTLED ? a->courses[own].choices[0] : to;
    else if (a->post == VF_POST_CLAIMS)
        to = a->proposals[own].state == VF_COURSE_PROPOSED ? a->proposals[own].choices[0] : to;
    else if (state == VF_COURSE_OPEN)
        to = a->proposals[own].choices[a->post == VF_POST_SECOND_DOUBT];
    a->letters[own] = vf_letter_to(&a->pairs.other.directory, to,
                                   1 + a->pairs.own.directory.first + (uint64_t)own);
}
VF_KERNEL(write_letters, vf_claim_args, VF_LIGHT)

VF_INLINE void clear_fates(const vf_claim_args *a, int64_t own)
{
    const bool has_twin = a->pairs.other.stars[own].twin != VF_NONE;
    const bool tied = has_twin && a->pairs.other.fates[own].shift == VF_EVENT_UNMATCHED;
    const vf_fate fate = {VF_NONE,
                          (uint32_t)(tied || a->gives_up ? VF_EVENT_UNMATCHED : VF_EVENT_BIRTH)};
    a->pairs.other.fates[own] = fate;
}
VF_KERNEL(clear_fates, vf_claim_args, VF_LIGHT)

VF_INLINE void count_claims(const vf_claim_args *a, int64_t i)
{
    const vf_letter letter = a->letters[i];
    if (!letter.value)
        return;
    const size_t own = letter.to - a->pairs.other.directory.first;
    vf_atomic_add(&a->claims[own], a->pairs.other.fates[own].partner == VF_NONE ? 1 : 2);
}
VF_KERNEL(count_claims, vf_claim_args, VF_LIGHT)

/* A claim fails if there is any other on the same droplet. Its letter then goes back empty. */
VF_INLINE void read_letters(const vf_claim_args *a, int64_t i)
{
    vf_letter *letter = &a->letters[i];
    if (!letter->value)
        return;
    const size_t own = letter->to - a->pairs.other.directory.first;
    vf_fate *fate = &a->pairs.other.fates[own];
    if (a->post >= VF_POST_FIRST_DOUBT)
        vf_atomic_store(&fate->shift, VF_EVENT_UNMATCHED);
    else if (a->post == VF_POST_MATCHES || a->claims[own] == 1)
        fate->partner = (uint32_t)(letter->value - 1);
    else
        letter->value = 0;
}
VF_KERNEL(read_letters, vf_claim_args, VF_LIGHT)

VF_INLINE void settle_courses(const vf_claim_args *a, int64_t own)
{
    if (!a->letters[own].value)
        return;
    a->courses[own] = a->proposals[own];
    a->courses[own].state = VF_COURSE_SETTLED;
    add_weight(a, own);
}
VF_KERNEL(settle_courses, vf_claim_args, VF_LIGHT)

VF_INLINE void write_fates(const vf_claim_args *a, int64_t own)
{
    const vf_course *course = &a->courses[own];
    vf_fate fate = {course->choices[0], course->shift};
    if (course->state == VF_COURSE_SHUT)
        return;
    if (course->state == VF_COURSE_OPEN) {
        fate.partner = VF_NONE;
        fate.shift = a->proposals[own].choices[0] == VF_NONE && !a->gives_up ? VF_EVENT_DEATH
                                                                             : VF_EVENT_UNMATCHED;
    }
    a->pairs.own.fates[own] = fate;
}
VF_KERNEL(write_fates, vf_claim_args, VF_LIGHT)

/* A droplet of Now goes back as far as the nearest of Past goes on. */
VF_INLINE void write_drifts(const vf_drift_args *a, int64_t own)
{
    vf_drift drift = {{0, 0, 0}, true};
    if (!a->choices || a->choices[own].index != VF_NONE) {
        const uint32_t shift = a->choices ? a->choices[own].shift : (uint32_t)VF_NO_SHIFT;
        const size_t source =
            a->choices ? vf_position(&a->past_directory, a->choices[own].index) : (size_t)own;
        drift.known = a->proposals[source].state == VF_COURSE_PROPOSED;
        VF_EACH_AXIS (k, a->past.dim) {
            const double move = a->proposals[source].move[k] +
                                vf_slip_of_image(&a->past, &a->now, &a->change, shift, k);
            drift.sites[k] =
                (int64_t)floor((a->choices ? -move : move) * a->past.per_spacing[k] + 0.5);
        }
    }
    a->drifts[own] = drift;
}
VF_KERNEL(write_drifts, vf_drift_args, VF_LIGHT)
