/* The second line of a frame of an XYZ file, where the extended format has its keys and values. */
#ifndef VF_IO_POINTS_XYZ_COMMENT_H
#define VF_IO_POINTS_XYZ_COMMENT_H

#include "io/points/file.h"
#include "io/points/text.h"

/** The value of a key in any letter case, without its quotes or brackets. False if there is none.
 */
bool vf_xyz_value(vf_span comment, const char *key, vf_span *value);

/** NaN if the comment gives none. */
double vf_xyz_time(vf_span comment);

/** Reads Lattice, Origin and pbc. */
vf_status vf_xyz_box(vf_span comment, vf_point_header *header);

#endif
