target_sources(voroflip PRIVATE laguerre.c)
voroflip_add_kernels(voroflip
  stars/weighted_quick3 stars/weighted_quick2 stars/weighted_exact3 stars/weighted_exact2 radii)
