# What is to be drawn of a run's frames. The interface is "view/view.h".
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(voroflip_view STATIC ${sources})
target_link_libraries(voroflip_view PUBLIC voroflip_stats)
