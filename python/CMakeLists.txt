# The Python package. pip builds it through scikit-build-core. Any other build leaves it in
# python/ of the build folder, where the tests find it.
if(SKBUILD)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
else()
  find_program(VOROFLIP_PYTHON python3 HINTS /usr/bin
               DOC "A Python with pytest, NumPy, SciPy and h5py")
  set(Python_EXECUTABLE ${VOROFLIP_PYTHON})
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
endif()
message(STATUS "voroflip Python package: ${Python_FOUND}")
if(NOT Python_FOUND)
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/voroflip)
file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
Python_add_library(voroflip_python MODULE ${sources})
set_target_properties(voroflip_python PROPERTIES
  OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package} C_VISIBILITY_PRESET hidden)
target_compile_definitions(voroflip_python PRIVATE Py_LIMITED_API=0x030B0000)
# Python hands each function arguments that it may not need.
target_compile_options(voroflip_python PRIVATE -Wno-unused-parameter)
target_link_libraries(voroflip_python PRIVATE voroflip_commands)
# Nothing of ours, or of CUDA's runtime, may clash with another module's symbols.
target_link_options(voroflip_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)

if(SKBUILD)
  set_target_properties(voroflip_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS voroflip_python DESTINATION voroflip)
else()
  file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/voroflip CONFIGURE_DEPENDS voroflip/*.py*)
  file(MAKE_DIRECTORY ${package})
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/voroflip/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
