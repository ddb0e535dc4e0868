# The shared libraries, their headers, and the files by which CMake and pkg-config find them.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/voroflip)
set(FORTRAN_FOLDER ${CMAKE_INSTALL_DATAROOTDIR}/voroflip)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
foreach(part mpi commands)
  if(NOT TARGET voroflip_${part})
    list(FILTER headers EXCLUDE REGEX "/voroflip_${part}[.]h$")
  endif()
endforeach()
install(FILES ${headers} TYPE INCLUDE)
install(FILES ../fortran/voroflip.f90 DESTINATION ${FORTRAN_FOLDER})

set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
set(list_exports ${CMAKE_CURRENT_LIST_DIR}/ListExports.cmake)
add_custom_command(OUTPUT ${exports} DEPENDS ${headers} ${list_exports} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-Dheaders=${headers}" -Doutput=${exports} -P ${list_exports})
add_custom_target(voroflip_exports DEPENDS ${exports})

# Paths from the folder of the .pc files, so that an installation can be moved.
foreach(folder INCLUDEDIR DATAROOTDIR)
  file(RELATIVE_PATH PC_${folder} ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
       ${CMAKE_INSTALL_FULL_${folder}})
endforeach()

# voroflip_install_library(STATIC NAME DESCRIPTION) links the objects of the target STATIC as a
# shared library, which is installed as voroflip::NAME.
function(voroflip_install_library static name description)
  set(shared ${static}_shared)
  add_library(${shared} SHARED $<TARGET_OBJECTS:${static}>)
  if(NOT static STREQUAL voroflip)
    # This comes ahead of the static compute library, so nothing is taken from that.
    target_link_libraries(${shared} PUBLIC voroflip_shared)
    set(requires "voroflip = ${PROJECT_VERSION}")
  endif()
  if(VOROFLIP_MPI AND name STREQUAL commands)
    # Likewise. Named as a file, it does not make the component mpi a need of this one.
    target_link_libraries(${shared} PRIVATE $<TARGET_LINKER_FILE:voroflip_mpi_shared>)
    add_dependencies(${shared} voroflip_mpi_shared)
  endif()
  target_link_libraries(${shared} PRIVATE ${static})
  target_link_options(${shared} PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed
                      $<$<NOT:$<BOOL:${VOROFLIP_SANITIZE}>>:LINKER:--no-undefined>)
  add_dependencies(${shared} voroflip_exports)
  # Public structs may grow with each minor version.
  set_target_properties(${shared} PROPERTIES
    OUTPUT_NAME ${static} EXPORT_NAME ${name} LINKER_LANGUAGE C LINK_DEPENDS ${exports}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ${shared} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS ${shared} EXPORT voroflip-${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT voroflip-${name} NAMESPACE voroflip:: FILE ${name}-targets.cmake
          DESTINATION ${package_folder})

  string(REPLACE _ - module ${static})
  configure_file(voroflip.pc.in ${module}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${module}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

voroflip_install_library(voroflip voroflip "${PROJECT_DESCRIPTION}")
if(VOROFLIP_MPI)
  voroflip_install_library(voroflip_mpi mpi "voroflip over MPI ranks; compile with mpicc")
endif()
if(VOROFLIP_TOOL)
  voroflip_install_library(voroflip_commands commands "The commands of voroflip, as a library")
endif()

configure_package_config_file(voroflip-config.cmake.in voroflip-config.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS FORTRAN_FOLDER)
write_basic_package_version_file(voroflip-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ../fortran/FortranModule.cmake ${CMAKE_CURRENT_BINARY_DIR}/voroflip-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/voroflip-config-version.cmake DESTINATION ${package_folder})
