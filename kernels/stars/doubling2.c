/* Cells from a doubling sample, in 2D. */
#define VF_DIM 2
#define VF_EXACT 1
#define VF_REGISTERS 128
#include "doubling.h"

VF_KERNEL_AS(sample_stars2, sample_stars, vf_star_args, VF_WORKER)
