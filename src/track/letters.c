/* Takes letters to the ranks that own their droplets, and back. */
#include "tracker.h"

vf_range vf_deliver(vf_tracker *t, const vf_state *to, vf_letter **letters, vf_range count)
{
    if (!vf_is_split(t))
        return count;
    vf_plan_by_key(&t->router, *letters, sizeof **letters, count.bound, to->ends, &t->route);
    *letters = vf_send(&t->router, &t->route, *letters, sizeof **letters, &t->track.delivered);
    return vf_up_to(t->route.received);
}

vf_letter *vf_reply(vf_tracker *t, vf_letter *delivered)
{
    if (!vf_is_split(t))
        return delivered;
    return vf_answer(&t->router, &t->route, delivered, sizeof *delivered, &t->track.letters);
}
