# The exchange interface on MPI, and on NCCL where that is installed.
find_package(MPI REQUIRED COMPONENTS C)

add_library(voroflip_mpi STATIC exchange.c fortran.c)
add_library(voroflip::mpi ALIAS voroflip_mpi)
target_link_libraries(voroflip_mpi PUBLIC voroflip::voroflip MPI::MPI_C)

set(VOROFLIP_WITH_NCCL OFF CACHE INTERNAL "")
if(VOROFLIP_WITH_CUDA)
  find_path(NCCL_INCLUDE_DIR nccl.h
    HINTS ENV NCCL_ROOT ENV NCCL_HOME ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
  find_library(NCCL_LIBRARY NAMES nccl libnccl.so.2
    HINTS ENV NCCL_ROOT ENV NCCL_HOME ${CUDAToolkit_LIBRARY_DIR} PATH_SUFFIXES lib lib64)
  if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
    # Calls with a deadline need the non-blocking communicators of NCCL 2.14.
    file(STRINGS ${NCCL_INCLUDE_DIR}/nccl.h non_blocking REGEX "ncclCommInitRankConfig")
  endif()
  if(non_blocking)
    # NCCL is loaded when a run needs it, so it is not linked.
    set(VOROFLIP_WITH_NCCL ON CACHE INTERNAL "")
    cmake_path(GET NCCL_LIBRARY PARENT_PATH nccl_folder)
    target_sources(voroflip_mpi PRIVATE nccl_channel.c)
    target_include_directories(voroflip_mpi SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
    target_compile_definitions(voroflip_mpi PRIVATE VF_WITH_NCCL VF_NCCL_FOLDER="${nccl_folder}")
    target_link_libraries(voroflip_mpi PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  endif()
endif()
message(STATUS "voroflip NCCL transport: ${VOROFLIP_WITH_NCCL}")
