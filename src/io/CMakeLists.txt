# File formats. Headers are included as "io/NAME.h".
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "The tool needs parallel HDF5 (Debian: libhdf5-openmpi-dev). "
                      "-DVOROFLIP_TOOL=OFF builds the library alone.")
endif()
find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)

add_library(voroflip_io STATIC
  ${PROJECT_SOURCE_DIR}/mpi/hdf5_access.c
  decimal.c
  file_names.c
  fortran_values.c
  hdf5_chunks.c
  hdf5_common.c
  hdf5_source.c
  hdf5_time.c
  npy.c
  output.c
  plain_values.c
  points/array.c
  points/box.c
  points/columns.c
  points/lammps.c
  points/locate.c
  points/pdb.c
  points/rows.c
  points/source.c
  points/table.c
  points/table_header.c
  points/text.c
  points/text_file.c
  ranks.c
  run_file.c
  run_parts.c
  run_reader.c
  run_writer.c
  scanner.c
  series.c
  source.c
  text_values.c
  values.c
  vtk.c
)
target_include_directories(voroflip_io PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/mpi)
target_link_libraries(voroflip_io PUBLIC voroflip HDF5::HDF5 MPI::MPI_C OpenMP::OpenMP_C ZLIB::ZLIB m)
