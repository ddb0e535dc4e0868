target_sources(voroflip PRIVATE
  droplets.c erode.c flag.c grow.c keys.c label.c limit.c margins.c parts.c rank_seams.c shear.c
  slab.c)
voroflip_add_kernels(voroflip erode grow keys label measure owners parts runs seams)
