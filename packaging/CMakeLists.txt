# What `cmake --install` and `cpack` deliver.
include(GNUInstallDirs)
include(Libraries.cmake)
if(VOROFLIP_TOOL)
  set_target_properties(voroflip_tool PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS voroflip_tool)
  add_subdirectory(manual)
endif()

set(DOCUMENTS ${CMAKE_INSTALL_DATAROOTDIR}/doc/voroflip)
install(FILES ../README.md ../CHANGELOG.md ../CITATION.cff ../CONTRIBUTING.md
        DESTINATION ${DOCUMENTS})
install(FILES ../LICENSE DESTINATION ${DOCUMENTS} RENAME copyright)
install(DIRECTORY ../docs ../examples DESTINATION ${DOCUMENTS} PATTERN CMakeLists.txt EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  include(Debian.cmake)
endif()
