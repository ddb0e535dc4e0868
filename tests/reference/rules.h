/* The digital and contact rules by brute force, straight from docs/neighbours.md. */
#ifndef REFERENCE_RULES_H
#define REFERENCE_RULES_H

#include "support/fields.h"
#include "support/results.h"

/* A droplet's image. */
typedef struct {
    int64_t index, shift[3];
} droplet_image;

/* The number of the site of which `at` is the image at `shift`, or -1 beyond an end. */
int64_t imaged_site(const field *grid, const int64_t at[3], int64_t shift[3]);
double relative_spacing(const field *grid, int axis);

typedef struct {
    link_key key;
    bool linked;
    int axis; /* of the lattice line that crosses the face here, or -1 */
} sighting;

typedef struct {
    sighting *items;
    int64_t count, room;
} sightings;

void note_sighting(sightings *list, droplet_image from, droplet_image to, bool linked, int axis);
/* Fails the test unless `got` has just those links and their areas. Frees the list. */
void require_sighted_links(const field *grid, sightings *list, const results *got);

/* Each takes the droplets from `got`, and checks its links. */
void require_digital_links(const field *grid, const results *got);
void require_contact_links(const field *grid, const results *got);

#endif
