# The commands, as a library, and the tool round them. Headers are included as "cli/NAME.h".
file(GLOB sources CONFIGURE_DEPENDS *.c render/*.c)
list(FILTER sources EXCLUDE REGEX "/main[.]c$")
find_package(PkgConfig REQUIRED)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET GLOBAL inih)
add_library(voroflip_commands STATIC ${sources})
add_library(voroflip::commands ALIAS voroflip_commands)
target_link_libraries(voroflip_commands PUBLIC
  voroflip_report
  voroflip_view
  voroflip_stats
  voroflip_io
  PkgConfig::INIH
)
if(VOROFLIP_MPI)
  target_sources(voroflip_commands PRIVATE ${PROJECT_SOURCE_DIR}/mpi/groups.c)
  target_link_libraries(voroflip_commands PRIVATE voroflip_mpi)
else()
  target_sources(voroflip_commands PRIVATE ${PROJECT_SOURCE_DIR}/mpi/groups_alone.c)
endif()

add_executable(voroflip_tool main.c ${PROJECT_SOURCE_DIR}/mpi/launcher.c)
# See spin_briefly in main.c. The whole archive comes first, so nothing is left to the shared one.
target_link_libraries(voroflip_tool PRIVATE
  "$<$<C_COMPILER_ID:GNU>:-Wl,--whole-archive,-l:libgomp.a,--no-whole-archive;${CMAKE_DL_LIBS}>"
  voroflip_commands)
if(VOROFLIP_MPI)
  target_sources(voroflip_tool PRIVATE ${PROJECT_SOURCE_DIR}/mpi/world.c)
  target_link_libraries(voroflip_tool PRIVATE voroflip_mpi)
else()
  target_sources(voroflip_tool PRIVATE ${PROJECT_SOURCE_DIR}/mpi/world_alone.c)
endif()
set_target_properties(voroflip_tool PROPERTIES
  OUTPUT_NAME voroflip RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
