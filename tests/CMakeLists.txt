# Tests labelled `gpu` skip where there is none. VOROFLIP_TEST_ROUNDS=N in the environment makes the
# seeded tests of library/ and mpi/ N times as long.
if(VOROFLIP_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
endif()

# voroflip_add_mpi_test(NAME RANKS LABELS TARGET ARGUMENT...) may run as root and on too few cores.
function(voroflip_add_mpi_test name ranks labels target)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none OMP_NUM_THREADS=1
    ASAN_OPTIONS=detect_leaks=0) # Open MPI leaks
  set_tests_properties(${name} PROPERTIES
    LABELS "${labels}" ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
endfunction()

# voroflip_add_groups(TARGET PREFIX) adds each PREFIX_NAME.c of this folder, which defines
# run_NAME_tests, and lists the names in `groups` and in the macro TEST_GROUPS.
function(voroflip_add_groups target prefix)
  file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${prefix}_*.c)
  list(TRANSFORM sources REPLACE "^${prefix}_(.*)[.]c$" "\\1" OUTPUT_VARIABLE groups)
  list(JOIN groups ") GROUP(" listed)
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(main.c PROPERTIES COMPILE_DEFINITIONS "TEST_GROUPS=GROUP(${listed})")
  set(groups ${groups} PARENT_SCOPE)
endfunction()

add_test(NAME example_embed COMMAND embed)
set_tests_properties(example_embed PROPERTIES PASS_REGULAR_EXPRESSION "frame [0-9]+: t1 at")
add_test(NAME example_own_rule COMMAND own_rule)
set_tests_properties(example_own_rule PROPERTIES PASS_REGULAR_EXPRESSION
  "frame 1: 0 links, 1 lost, 0 gained.*frame 3: 1 links, 0 lost, 1 gained")
if(VOROFLIP_MPI)
  voroflip_add_mpi_test(example_embed_mpi 3 mpi embed_mpi)
  set_tests_properties(example_embed_mpi PROPERTIES
    PASS_REGULAR_EXPRESSION "64 droplets and 128 links on 3 ranks")
endif()

find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
  pkg_check_modules(GMP IMPORTED_TARGET gmp)
endif()
if(NOT CMOCKA_FOUND OR NOT GMP_FOUND)
  message(STATUS "voroflip tests: the examples only, as pkg-config, cmocka or GMP is missing")
  return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c reference/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC voroflip::voroflip PkgConfig::CMOCKA PkgConfig::GMP m)
# cmocka hands every test a state, which these do not need.
target_compile_options(test_support INTERFACE -Wno-unused-parameter)
if(VOROFLIP_WITH_CUDA)
  target_compile_definitions(test_support PRIVATE VF_WITH_CUDA)
  target_link_libraries(test_support PRIVATE CUDA::cudart_static)
endif()

set(folders library)
if(VOROFLIP_MPI)
  list(APPEND folders mpi)
endif()
if(VOROFLIP_TOOL AND VOROFLIP_MPI)
  list(APPEND folders cli fuzz)
endif()
if(VOROFLIP_TOOL AND VOROFLIP_MPI AND VOROFLIP_INSTALL)
  list(APPEND folders install)
endif()
if(TARGET voroflip_python)
  list(APPEND folders python)
endif()
foreach(folder IN LISTS folders)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
