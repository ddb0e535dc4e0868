/* The physics, once for both devices: two fluids on a D2Q9 lattice with BGK collisions, and
 * Shan-Chen forces whose short attraction and longer repulsion keep droplets from merging.
 *
 * With a relaxation time of 1 a collision leaves each fluid at an equilibrium, which its density
 * and one velocity describe. So only those are stored, and not the 18 populations. */
#ifndef EMULSION_MODEL_H
#define EMULSION_MODEL_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __CUDACC__
#define SITE_CODE static inline __host__ __device__ __attribute__((always_inline))
#else
#define SITE_CODE static inline __attribute__((always_inline))
#endif
#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

#define RHO_0 0.83f
#define ATTRACTION(fluid) ((fluid) == 0 ? -9.0f : -8.0f)
#define REPULSION(fluid) ((fluid) == 0 ? 8.1f : 7.1f)
#define IMMISCIBILITY (0.405f / (RHO_0 * RHO_0))

/* A row of the state holds these quantities one after the other, so that a halo is one block of
 * memory. Those of each fluid come in pairs; fluid 0 is the continuous one. */
enum { DENSITY = 0, PSI = 2, MIXTURE_UX = 4, MIXTURE_UY, QUANTITIES };
enum { UX = 0, UY = 2, VELOCITIES = 4 };
enum { HALO = 3, POST_HEIGHT = 12, POST_WIDTH = 10 };

/* A channel that is periodic along x, and one rank's slab of it. */
typedef struct {
    int nx, ny;
    int post_period; /* on the lower wall; 0 for none */
    float lower_speed, upper_speed, acceleration;
    int first, rows;
    int pitch;           /* floats from one quantity to the next */
    float *state, *next; /* solid sites, and the halos beyond the walls, never change */
    float *velocities;   /* of each fluid's equilibrium */
} lattice;

SITE_CODE size_t row_start(const lattice *l, int y, int quantities)
{
    return (size_t)(y - l->first + HALO) * quantities * l->pitch;
}

/* Most sites are far from walls and seams, and are compiled apart with `edge` false. */
SITE_CODE bool is_edge_row(const lattice *l, int y)
{
    return y <= (l->post_period ? POST_HEIGHT : 0) || y >= l->ny - 1;
}

SITE_CODE int wrap(const lattice *l, int x, bool edge)
{
    return !edge ? x : x < 0 ? x + l->nx : x >= l->nx ? x - l->nx : x;
}

SITE_CODE bool is_solid(const lattice *l, int x, int y)
{
    return y < 0 || y >= l->ny ||
           (l->post_period && y < POST_HEIGHT && x % l->post_period < POST_WIDTH);
}

/* RHO_0 (1 - exp(-rho / RHO_0)), by a series and four doublings. Unlike expf, this has the same
 * bits on every device. */
SITE_CODE float pseudopotential(float rho)
{
    const float t = rho * (1 / (16 * RHO_0));
    float rise = t * (1 - t * (1 / 2.0f - t * (1 / 6.0f - t * (1 / 24.0f - t * (1 / 120.0f)))));
    UNROLLED
    for (int doubling = 0; doubling < 4; doubling++)
        rise *= 2 - rise;
    return RHO_0 * rise;
}

/* The weights of the 8 nearest and the 24 nearest sites, by their squared distance. */
SITE_CODE float near_weight(int squared)
{
    return squared == 1 ? 1 / 9.0f : squared == 2 ? 1 / 36.0f : 0;
}

SITE_CODE float far_weight(int squared)
{
    return squared == 1   ? 4 / 63.0f
           : squared == 2 ? 4 / 135.0f
           : squared == 4 ? 1 / 180.0f
           : squared == 5 ? 2 / 945.0f
                          : 1 / 15120.0f;
}

/* Each fluid relaxes to the mixture's velocity plus its own force over its density. */
SITE_CODE void collide_fluid(const lattice *l, int x, int y, bool edge, int fluid)
{
    const float *row = l->state + row_start(l, y, QUANTITIES);
    const float *psi = row + (PSI + fluid) * l->pitch;
    const float *other = row + (DENSITY + 1 - fluid) * l->pitch;
    const float psi_per_mass = psi[x] / row[(DENSITY + fluid) * l->pitch + x];
    float ux = l->acceleration, uy = 0;
    UNROLLED
    for (int dy = 0; dy <= 2; dy++) {
        UNROLLED
        for (int dx = -2; dx <= 2; dx++) {
            if (dy == 0 && dx <= 0) /* opposite neighbours are taken together */
                continue;
            const int squared = dx * dx + dy * dy;
            const ptrdiff_t up = (ptrdiff_t)dy * QUANTITIES * l->pitch;
            const ptrdiff_t ahead = wrap(l, x + dx, edge) + up, behind = wrap(l, x - dx, edge) - up;
            const float coupling =
                ATTRACTION(fluid) * near_weight(squared) + REPULSION(fluid) * far_weight(squared);
            float push = coupling * psi_per_mass * (psi[ahead] - psi[behind]);
            if (squared <= 2)
                push += IMMISCIBILITY * near_weight(squared) * (other[ahead] - other[behind]);
            ux = dx ? ux - (float)dx * push : ux;
            uy = dy ? uy - (float)dy * push : uy;
        }
    }
    float *velocities = l->velocities + row_start(l, y, VELOCITIES) + x;
    velocities[(UX + fluid) * l->pitch] = ux + row[MIXTURE_UX * l->pitch + x];
    velocities[(UY + fluid) * l->pitch] = uy + row[MIXTURE_UY * l->pitch + x];
}

typedef struct {
    float rho, ux, uy;
} equilibrium;

SITE_CODE equilibrium equilibrium_at(const lattice *l, int x, int y, int fluid)
{
    const float *velocities = l->velocities + row_start(l, y, VELOCITIES);
    const equilibrium at = {
        (l->state + row_start(l, y, QUANTITIES))[(DENSITY + fluid) * l->pitch + x],
        velocities[(UX + fluid) * l->pitch + x], velocities[(UY + fluid) * l->pitch + x]};
    return at;
}

/* 36 times the population that moves by (dx, dy). Whole weights lose no mass to rounding. */
SITE_CODE float population(equilibrium e, int dx, int dy)
{
    const float along = !dy   ? (float)dx * e.ux
                        : !dx ? (float)dy * e.uy
                              : (float)dx * e.ux + (float)dy * e.uy;
    const float shape = along * (3 + 4.5f * along) - 1.5f * (e.ux * e.ux + e.uy * e.uy);
    return (dx && dy ? 1.0f : 4.0f) * (e.rho + e.rho * shape);
}

/* Returns the fluid's new density, and adds 36 times its momentum. What would come from a solid
 * site is the site's own population, bounced back. */
SITE_CODE float stream_fluid(const lattice *l, int x, int y, bool edge, int fluid,
                             float momentum[2])
{
    const equilibrium own = equilibrium_at(l, x, y, fluid);
    float gain = -own.rho * (20 + 24 * (own.ux * own.ux + own.uy * own.uy));
    UNROLLED
    for (int dy = -1; dy <= 1; dy++) {
        UNROLLED
        for (int dx = -1; dx <= 1; dx++) {
            if (dx == 0 && dy == 0)
                continue;
            const int from_x = wrap(l, x - dx, edge), from_y = y - dy;
            const float wall = from_y < 0 ? l->lower_speed : from_y >= l->ny ? l->upper_speed : 0;
            const float arriving =
                edge && is_solid(l, from_x, from_y)
                    ? population(own, -dx, -dy) + 6 * own.rho * (float)dx * wall
                    : population(equilibrium_at(l, from_x, from_y, fluid), dx, dy);
            gain += arriving;
            momentum[0] = dx ? momentum[0] + (float)dx * arriving : momentum[0];
            momentum[1] = dy ? momentum[1] + (float)dy * arriving : momentum[1];
        }
    }
    return own.rho + gain * (1 / 36.0f);
}

/* A step is these two, in turn. Collisions also cover one row on either side of the slab. */
typedef enum { COLLIDE, STREAM } phase;

SITE_CODE void update_site(const lattice *l, phase which, int x, int y, bool edge)
{
    if (edge && is_solid(l, x, y))
        return;
    if (which == COLLIDE) {
        collide_fluid(l, x, y, edge, 0);
        collide_fluid(l, x, y, edge, 1);
        return;
    }
    float momentum[2] = {0, 0};
    const float rho0 = stream_fluid(l, x, y, edge, 0, momentum);
    const float rho1 = stream_fluid(l, x, y, edge, 1, momentum);
    const float per_mass = 1 / (36 * (rho0 + rho1));
    float *site = l->next + row_start(l, y, QUANTITIES) + x;
    site[DENSITY * l->pitch] = rho0;
    site[(DENSITY + 1) * l->pitch] = rho1;
    site[PSI * l->pitch] = pseudopotential(rho0);
    site[(PSI + 1) * l->pitch] = pseudopotential(rho1);
    site[MIXTURE_UX * l->pitch] = momentum[0] * per_mass;
    site[MIXTURE_UY * l->pitch] = momentum[1] * per_mass;
}

#endif
