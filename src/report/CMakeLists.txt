# The page of `report`. The interface is "report/report.h".
set(scripts common.js charts.js findings.js slides.js player.js main.js) # joined in this order
list(JOIN scripts "," script_list)
file(GLOB page CONFIGURE_DEPENDS page/*)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/sources.c)
add_custom_command(OUTPUT ${embedded} DEPENDS ${page} embed.cmake VERBATIM
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/page
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -DSCRIPTS=${script_list}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(voroflip_report STATIC ${sources} ${embedded})
target_link_libraries(voroflip_report PUBLIC voroflip_view)
