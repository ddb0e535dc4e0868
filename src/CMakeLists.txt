# The compute library. It links neither MPI nor HDF5.
find_package(OpenMP REQUIRED COMPONENTS C)
set(kernels ${PROJECT_SOURCE_DIR}/kernels)

add_library(voroflip STATIC
  alone.c buffer.c context.c error.c ghosts.c hard_stars.c link.c mask_window.c names.c
  picks.c points.c ranks.c routes.c search.c slabs.c space.c stars.c step.c strided.c swaps.c tables.c tally.c
  tracker.c triangulate.c
  ${kernels}/cpu/backend.c ${kernels}/cpu/flag.c ${kernels}/cpu/order.c)
voroflip_add_kernels(voroflip
  stars/quick3 stars/quick2 stars/exact3 stars/exact2 stars/doubling3 stars/doubling2
  stars/wrap2 stars/wrap3 stars/pack
  bins mesh points route tables tree)
add_library(voroflip::voroflip ALIAS voroflip)
target_include_directories(voroflip PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE . ${kernels})
target_compile_definitions(voroflip PRIVATE VF_VERSION="${PROJECT_VERSION}")
target_link_libraries(voroflip PRIVATE OpenMP::OpenMP_C m)

if(VOROFLIP_WITH_CUDA)
  target_sources(voroflip PRIVATE
    ${kernels}/cuda/backend.cu ${kernels}/cuda/flag.cu ${kernels}/cuda/order.cu)
  target_compile_definitions(voroflip PRIVATE VF_WITH_CUDA)
  # A project in C alone links with the C compiler, which leaves out the runtime that nvcc needs.
  target_link_libraries(voroflip PRIVATE CUDA::cudart_static stdc++)
endif()

foreach(folder field grid laguerre neighbours render sites surface synth track)
  add_subdirectory(${folder})
endforeach()
