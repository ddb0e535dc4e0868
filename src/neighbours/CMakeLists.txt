target_sources(voroflip PRIVATE digital.c graph.c rules.c)
voroflip_add_kernels(voroflip neighbours/digital neighbours/link_set)
