# Statistics of a run file. The interface is "stats/stats.h".
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(voroflip_stats STATIC ${sources})
target_link_libraries(voroflip_stats PUBLIC voroflip_io)
