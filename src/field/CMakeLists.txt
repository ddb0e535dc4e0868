target_sources(voroflip PRIVATE droplets.c flag.c label.c rank_seams.c shear.c slab.c)
voroflip_add_kernels(voroflip label measure owners runs seams)
