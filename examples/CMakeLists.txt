add_executable(embed embed.c)
target_link_libraries(embed PRIVATE voroflip::voroflip m)

if(TARGET voroflip::mpi)
  add_executable(embed_mpi embed_mpi.c)
  target_link_libraries(embed_mpi PRIVATE voroflip::mpi)
endif()
