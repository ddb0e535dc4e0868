/* What a PDB file says of its atoms' elements. */
#ifndef VF_IO_POINTS_PDB_ELEMENTS_H
#define VF_IO_POINTS_PDB_ELEMENTS_H

#include "io/points/text.h"

bool vf_is_pdb_name(const char *path);

/** The van der Waals radius in an atom record that reaches its coordinates, negated in water. */
vf_status vf_read_atom_radius(vf_span record, double *radius);

#endif
