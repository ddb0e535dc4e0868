# The command-line tool. Headers are included as "cli/NAME.h".
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(voroflip_tool ${PROJECT_SOURCE_DIR}/mpi/world.c ${sources})
# See spin_briefly in main.c. The whole archive comes first, so nothing is left to the shared one.
target_link_libraries(voroflip_tool PRIVATE
  "$<$<C_COMPILER_ID:GNU>:-Wl,--whole-archive,-l:libgomp.a,--no-whole-archive;${CMAKE_DL_LIBS}>"
  voroflip_stats
  voroflip_io
  voroflip_mpi
)
set_target_properties(voroflip_tool PROPERTIES
  OUTPUT_NAME voroflip RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS voroflip_tool)
