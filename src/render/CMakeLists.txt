# The renderer, which is part of the compute library. Nothing else in it depends on this folder.
target_sources(voroflip PRIVATE camera.c colours.c config.c field.c renderer.c shapes.c)
voroflip_add_kernels(voroflip render/cast render/flat render/maps render/shapes render/voxels)
if(VOROFLIP_WITH_CUDA)
  target_sources(voroflip PRIVATE ${PROJECT_SOURCE_DIR}/kernels/cuda/texture.cu)
endif()
