add_executable(embed embed.c)
target_link_libraries(embed PRIVATE voroflip::voroflip m)

add_executable(own_rule own_rule.c)
target_link_libraries(own_rule PRIVATE voroflip::voroflip m)

if(TARGET voroflip::mpi)
  add_executable(embed_mpi embed_mpi.c)
  target_link_libraries(embed_mpi PRIVATE voroflip::mpi)

  find_package(OpenMP REQUIRED COMPONENTS C)
  add_executable(emulsion emulsion/main.c emulsion/solver.c emulsion/options.c emulsion/cpu.c
                          emulsion/snapshot.c)
  target_link_libraries(emulsion PRIVATE voroflip::mpi OpenMP::OpenMP_C m)
  if(VOROFLIP_WITH_CUDA)
    target_sources(emulsion PRIVATE emulsion/gpu.cu)
    target_compile_definitions(emulsion PRIVATE WITH_CUDA)
    target_link_libraries(emulsion PRIVATE CUDA::cudart_static)
  endif()
endif()
