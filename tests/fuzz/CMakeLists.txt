# Programs that drive the readers without the tool. With -DVOROFLIP_FUZZ=ON and clang, each
# fuzz_NAME.c becomes a libFuzzer program (see jobs/fuzz.sh); otherwise it replays given files.
option(VOROFLIP_FUZZ "Build the fuzzers with libFuzzer and the sanitizers" OFF)

set(cli ${PROJECT_SOURCE_DIR}/src/cli)
add_executable(read_field
  read_field.c ${cli}/options.c ${cli}/option_values.c ${cli}/format_options.c)
target_link_libraries(read_field PRIVATE voroflip_io)

add_library(fuzz_support OBJECT bundle.c hdf5_script.c)
target_link_libraries(fuzz_support PUBLIC voroflip_io)
if(VOROFLIP_FUZZ)
  set(sanitizers address,undefined,float-cast-overflow)
  target_compile_options(voroflip_io PUBLIC
    -O1 -g -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)
  target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer,${sanitizers})
else()
  target_sources(fuzz_support PRIVATE replay.c)
endif()
foreach(name fields points runs scenes words)
  add_executable(fuzz_${name} fuzz_${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
endforeach()
target_link_libraries(fuzz_scenes PRIVATE voroflip_commands)
target_link_libraries(fuzz_words PRIVATE voroflip_commands)
