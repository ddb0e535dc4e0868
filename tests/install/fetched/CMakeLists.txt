# A user's project that builds voroflip with itself, and has flags and target names of its own.
cmake_minimum_required(VERSION 3.22)
project(simulation LANGUAGES C Fortran)
add_compile_options(-ffast-math)

include(FetchContent)
FetchContent_Declare(voroflip SOURCE_DIR ${checkout})
FetchContent_MakeAvailable(voroflip)

add_executable(embed ${checkout}/examples/embed.c)
target_link_libraries(embed PRIVATE voroflip::voroflip m)
add_executable(embed_fortran ${checkout}/examples/embed.f90)
target_link_libraries(embed_fortran PRIVATE voroflip::fortran)
if(TARGET voroflip::mpi)
  add_executable(embed_mpi ${checkout}/examples/embed_mpi.c)
  target_link_libraries(embed_mpi PRIVATE voroflip::mpi)
endif()
install(TARGETS embed)
