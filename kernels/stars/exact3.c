/* The last pass, in 3D. */
#define VF_DIM 3
#define VF_EXACT 1
#define VF_REGISTERS 255
#include "exact.h"

VF_KERNEL_AS(exact_stars3, exact_stars, vf_star_args, VF_WORKER)
