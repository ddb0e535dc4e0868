/* The first two passes, in 2D. */
#define VF_DIM 2
#define VF_EXACT 0
#define VF_REGISTERS 128
#include "quick.h"

VF_SPREAD_KERNEL(stars_by_bins2, star_by_bins, vf_star_args, VF_HEAVY)
VF_KERNEL_AS(stars_by_tree2, star_by_tree, vf_star_args, VF_HEAVY)
