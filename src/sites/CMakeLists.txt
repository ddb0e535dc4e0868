target_sources(voroflip PRIVATE labels.c rows.c samples.c)
voroflip_add_kernels(voroflip site_values)
