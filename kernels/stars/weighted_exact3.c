/* The last pass, in 3D, for Laguerre cells. */
#define VF_DIM 3
#define VF_EXACT 1
#define VF_WEIGHTED 1
#define VF_REGISTERS 128
#include "exact.h"

VF_KERNEL_AS(weighted_exact_stars3, exact_stars, vf_star_args, VF_WORKER)
