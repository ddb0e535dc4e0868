# Synthetic input, which is part of the compute library.
target_sources(voroflip PRIVATE cloud.c foam.c lanes.c lattice.c resident.c truth.c)
voroflip_add_kernels(voroflip synth_cloud synth_foam)
