# File formats. Headers are included as "io/NAME.h".
set(HDF5_PREFER_PARALLEL ${VOROFLIP_MPI})
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(HDF5_IS_PARALLEL AND NOT VOROFLIP_MPI)
  message(FATAL_ERROR "Without MPI the tool needs serial HDF5 (Debian: libhdf5-dev), and a build "
                      "folder that has not been configured with MPI.")
endif()
set(shared_file shared_file_alone.c)
if(VOROFLIP_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  set(shared_file shared_file.c)
endif()
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET GLOBAL
  libtiff-4>=4.5 libpng expat libzip libcjson libdeflate liblz4 liblzma)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(voroflip_io STATIC ${PROJECT_SOURCE_DIR}/mpi/${shared_file} ${sources})
target_include_directories(voroflip_io PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/mpi)
target_link_libraries(voroflip_io PUBLIC voroflip HDF5::HDF5 $<$<BOOL:${VOROFLIP_MPI}>:MPI::MPI_C>
  OpenMP::OpenMP_C ZLIB::ZLIB PkgConfig::FORMATS m)
