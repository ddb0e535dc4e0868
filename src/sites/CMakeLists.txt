target_sources(voroflip PRIVATE label_field.c labels.c rows.c samples.c)
voroflip_add_kernels(voroflip plain_labels site_values)
