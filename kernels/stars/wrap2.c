/* The short cut, in 2D. */
#define VF_DIM 2
#define VF_REGISTERS 128
#include "wrap.h"

VF_KERNEL_AS(wrap_stars2, wrap_stars, vf_star_args, VF_HEAVY / PACK)
