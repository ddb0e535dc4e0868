# A user's project that finds an installation, in one `language` and with the given `components`.
cmake_minimum_required(VERSION 3.22)
project(simulation LANGUAGES ${language})
find_package(voroflip ${version} REQUIRED COMPONENTS ${components})
find_package(voroflip ${version} REQUIRED COMPONENTS ${components}) # as two folders would

if(language STREQUAL Fortran)
  set(suffix f90)
  link_libraries(voroflip::fortran)
else()
  set(suffix c)
  link_libraries(voroflip::voroflip m)
endif()
add_executable(embed ${checkout}/examples/embed.${suffix})
if(mpi IN_LIST components)
  add_executable(embed_mpi ${checkout}/examples/embed_mpi.${suffix})
  target_link_libraries(embed_mpi PRIVATE voroflip::mpi)
endif()
if(commands IN_LIST components)
  file(CONFIGURE OUTPUT hosted.c CONTENT [[
#include <voroflip_commands.h>
#include <stdio.h>
int main(int argc, const char **argv)
{
    const vf_status status = vf_command_run(&(vf_host){0}, argv + 1, argc - 1);
    fputs(status ? vf_error_message() : "", stderr);
    return status;
}]])
  add_executable(hosted ${CMAKE_CURRENT_BINARY_DIR}/hosted.c)
  target_link_libraries(hosted PRIVATE voroflip::commands)
endif()
