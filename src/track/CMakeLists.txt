target_sources(voroflip PRIVATE choices.c events.c flow.c letters.c lineage.c match.c rounds.c seeds.c)
voroflip_add_kernels(voroflip crossings diff events flow_claims flow_growth flow_seeds lineage match
                     overlaps)
