# Particles to grid. The tracker does not depend on it.
target_sources(voroflip PRIVATE config.c elements.c gridder.c rows.c survey.c)
voroflip_add_kernels(voroflip grid/place grid/scatter)
