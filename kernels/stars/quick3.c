/* The first two passes, in 3D. */
#define VF_DIM 3
#define VF_EXACT 0
#define VF_REGISTERS 168
#include "quick.h"

VF_SPREAD_KERNEL(stars_by_bins3, star_by_bins, vf_star_args, VF_HEAVY)
VF_KERNEL_AS(stars_by_tree3, star_by_tree, vf_star_args, VF_HEAVY)
