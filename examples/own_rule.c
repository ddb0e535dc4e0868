/* A neighbour rule of one's own. In a row of discs, two are neighbours only while their surfaces
 * are close: the rule drops every other Voronoi link. One disc moves from its left neighbour to its
 * right one, and the tracker reports the changes of the new graph. */
#include <voroflip_rules.h>

#include <math.h>
#include <stdio.h>

enum { WIDTH = 64, HEIGHT = 24, RADIUS = 5, STEPS = 4 };

static float density[HEIGHT][WIDTH];

static void simulate(int step)
{
    const int centres[] = {12, 24 + 3 * step, 45};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            density[y][x] = 0;
            for (int disc = 0; disc < 3; disc++)
                density[y][x] += hypot(x - centres[disc], y - HEIGHT / 2.0) <= RADIUS;
        }
}

static double radius_of(int64_t sites)
{
    return sqrt((double)sites / acos(-1));
}

/* The same code serves on any number of ranks, and with a GPU. */
static vf_status keep_close_pairs(void *state, vf_neighbourhood *n)
{
    const double *widest_film = state;
    int64_t kept = 0;
    for (int64_t own = 0; own < n->count; own++)
        for (int64_t link = n->offsets[own]; link < n->offsets[own + 1]; link++) {
            const double *here = &n->centres[2 * own], *there = &n->far_centres[2 * link];
            const double film = hypot(there[0] - here[0], there[1] - here[1]) -
                                radius_of(n->sizes[own]) - radius_of(n->far_sizes[link]);
            if (film <= *widest_film)
                n->links[kept++] = n->links[link];
        }
    n->link_count = kept;
    return VF_OK;
}

int main(void)
{
    const vf_tracker_config config = {.dim = 2, .size = {WIDTH, HEIGHT}, .threshold = 0.5};
    double widest_film = 3;
    vf_context *context = NULL;
    vf_tracker *tracker = NULL;
    vf_status status = vf_context_create(NULL, &context);
    if (status == VF_OK)
        status = vf_tracker_create(context, &config, &tracker);
    if (status == VF_OK)
        status = vf_tracker_set_rule(tracker, keep_close_pairs, &widest_film);

    for (int step = 0; step < STEPS && status == VF_OK; step++) {
        vf_frame frame;
        simulate(step);
        status = vf_tracker_step(tracker, &(vf_field){.data = density}, &frame);
        if (status == VF_OK)
            printf("frame %d: %d links, %d lost, %d gained\n", step, (int)frame.links,
                   (int)frame.lost, (int)frame.gained);
    }

    if (status != VF_OK)
        fprintf(stderr, "voroflip: %s\n", vf_error_message());
    vf_tracker_destroy(tracker);
    vf_context_destroy(context);
    return status != VF_OK;
}
