/* The short cut, in 3D. */
#define VF_DIM 3
#define VF_REGISTERS 96
#include "wrap.h"

VF_KERNEL_AS(wrap_stars3, wrap_stars, vf_star_args, VF_HEAVY / PACK)
