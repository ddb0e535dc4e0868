# What to build. Inside another project the defaults ask for nothing but a C compiler with OpenMP.
option(VOROFLIP_CUDA "Build the GPU back end if a CUDA compiler is found" ON)
option(VOROFLIP_TOOL "Build the command-line tool, which needs HDF5 and the libraries of formats"
       ${PROJECT_IS_TOP_LEVEL})

set(mpi_by_default ${VOROFLIP_TOOL})
if(NOT PROJECT_IS_TOP_LEVEL AND NOT VOROFLIP_TOOL AND NOT DEFINED VOROFLIP_MPI)
  find_package(MPI QUIET COMPONENTS C)
  set(mpi_by_default ${MPI_C_FOUND})
endif()
option(VOROFLIP_MPI "Build voroflip::mpi, and the tool for ranks" ${mpi_by_default})

option(VOROFLIP_PYTHON_PACKAGE "Build the Python package if Python's headers are found"
       ${PROJECT_IS_TOP_LEVEL})
option(VOROFLIP_TESTS "Build the tests if their libraries are found" ${PROJECT_IS_TOP_LEVEL})
option(VOROFLIP_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(VOROFLIP_WERROR "Treat compiler warnings as errors" OFF)

set(install_by_default OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD AND NOT VOROFLIP_SANITIZE)
  set(install_by_default ON)
endif()
option(VOROFLIP_INSTALL "Build shared libraries and a manual page, and install them"
       ${install_by_default})
