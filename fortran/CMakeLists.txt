# The Fortran module, for a project that has that language and adds this one.
if(CMAKE_Fortran_COMPILER_LOADED)
  include(FortranModule.cmake)
  voroflip_add_fortran_module(${CMAKE_CURRENT_SOURCE_DIR}/voroflip.f90)
endif()
