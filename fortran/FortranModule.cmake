# voroflip_add_fortran_module(SOURCE) makes voroflip::fortran. A .mod file suits one compiler, so
# each project compiles the module with its own.
function(voroflip_add_fortran_module source)
  if(TARGET voroflip_fortran)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/voroflip_modules)
  file(MAKE_DIRECTORY ${modules})
  add_library(voroflip_fortran STATIC EXCLUDE_FROM_ALL "${source}")
  add_library(voroflip::fortran ALIAS voroflip_fortran)
  set_target_properties(voroflip_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY ${modules} Fortran_FORMAT FREE POSITION_INDEPENDENT_CODE ON)
  target_include_directories(voroflip_fortran PUBLIC ${modules})
  target_link_libraries(voroflip_fortran PUBLIC voroflip::voroflip)
endfunction()
