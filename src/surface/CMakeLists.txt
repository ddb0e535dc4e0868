# Surfaces, which build on the tracker's droplets. The tracker does not depend on them.
target_sources(voroflip PRIVATE cases.c hold.c run.c surfacer.c table.c)
voroflip_add_kernels(voroflip
  surface/bodies surface/faces surface/levels surface/measures surface/sides surface/vertices)
