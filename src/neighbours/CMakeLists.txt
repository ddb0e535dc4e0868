target_sources(voroflip PRIVATE contact.c digital.c graph.c own_rule.c rules.c)
voroflip_add_kernels(voroflip
  neighbours/blockers neighbours/contact neighbours/digital neighbours/link_set)
