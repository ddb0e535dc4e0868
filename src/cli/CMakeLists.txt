# The command-line tool. Headers are included as "cli/NAME.h".
add_executable(voroflip_tool
  ${PROJECT_SOURCE_DIR}/mpi/world.c
  export.c
  faces.c
  field.c
  field_feed.c
  info.c
  main.c
  messages.c
  options.c
  otsu.c
  point_options.c
  points_feed.c
  points_info.c
  tally.c
  track.c
  triangulate.c
  bench.c bench_frames.c bench_input.c bench_mesh.c
  synth.c synth_file.c synth_options.c
)
# See spin_briefly in main.c. The whole archive comes first, so nothing is left to the shared one.
target_link_libraries(voroflip_tool PRIVATE
  "$<$<C_COMPILER_ID:GNU>:-Wl,--whole-archive,-l:libgomp.a,--no-whole-archive;${CMAKE_DL_LIBS}>"
  voroflip_io
  voroflip_mpi
)
set_target_properties(voroflip_tool PROPERTIES
  OUTPUT_NAME voroflip RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS voroflip_tool)
