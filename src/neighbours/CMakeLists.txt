target_sources(voroflip PRIVATE rules.c)
