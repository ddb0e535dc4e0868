target_sources(voroflip PRIVATE flag.c label.c rank_seams.c)
voroflip_add_kernels(voroflip label measure owners seams)
