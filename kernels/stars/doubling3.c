/* Cells from a doubling sample, in 3D. */
#define VF_DIM 3
#define VF_EXACT 1
#define VF_REGISTERS 128
#include "doubling.h"

VF_KERNEL_AS(sample_stars3, sample_stars, vf_star_args, VF_WORKER)
