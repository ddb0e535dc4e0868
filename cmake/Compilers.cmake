# Languages and flags for every target.
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

# Exact predicates, and equal results on every device, need each operation to round once.
# Simulations, and the sites that run them, often ask for fast arithmetic everywhere.
if(NOT PROJECT_IS_TOP_LEVEL OR "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_RELEASE} ${CMAKE_CUDA_FLAGS}
                                $ENV{CUDAFLAGS}" MATCHES "fast|math")
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fno-fast-math>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-ftz=false;-prec-div=true;-prec-sqrt=true;-Xcompiler=-fno-fast-math>")
endif()
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math;-Wall;-Wextra;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Xcompiler=-ffp-contract=off>")
if(VOROFLIP_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(VOROFLIP_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:-fsanitize=address,undefined;-fno-sanitize-recover=all;-g>")
  add_link_options(-fsanitize=address,undefined)
endif()

set(VOROFLIP_WITH_CUDA OFF)
if(VOROFLIP_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real)
    endif()
    enable_language(CXX)
    enable_language(CUDA)
    string(REGEX REPLACE "--?use_fast_math" "" CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS}")
    set(CMAKE_CUDA_STANDARD 17)
    find_package(CUDAToolkit 11.7 REQUIRED)
    set(VOROFLIP_WITH_CUDA ON)
  endif()
endif()
message(STATUS "voroflip GPU back end: ${VOROFLIP_WITH_CUDA}")
