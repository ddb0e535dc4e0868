# voroflip_add_kernels(TARGET NAME...) compiles each kernels/NAME.c as C and, with CUDA, once more
# as device code.
function(voroflip_add_kernels target)
  foreach(name IN LISTS ARGN)
    set(source ${PROJECT_SOURCE_DIR}/kernels/${name}.c)
    target_sources(${target} PRIVATE ${source})
    if(VOROFLIP_WITH_CUDA)
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/cuda/${name}.cu)
      file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${source}\"\n")
      target_sources(${target} PRIVATE ${wrapper})
    endif()
  endforeach()
endfunction()
