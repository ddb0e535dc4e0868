# The manual page and the shells' completions, written from the tables that --help prints.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "voroflip manual page and completions: left out of a cross build")
  return()
endif()
add_executable(voroflip_manual main.c man.c shells.c)
target_link_libraries(voroflip_manual PRIVATE voroflip_commands)

function(voroflip_install_manual kind name folder)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${file} COMMAND voroflip_manual ${kind} ${file}
                     DEPENDS voroflip_manual VERBATIM)
  add_custom_target(voroflip_manual_${kind} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

set(shared ${CMAKE_INSTALL_DATAROOTDIR})
voroflip_install_manual(man voroflip.1 ${CMAKE_INSTALL_MANDIR}/man1)
voroflip_install_manual(bash voroflip ${shared}/bash-completion/completions)
voroflip_install_manual(fish voroflip.fish ${shared}/fish/vendor_completions.d)
# Debian's zsh looks in site-functions only under /usr/local.
voroflip_install_manual(zsh _voroflip ${shared}/zsh/site-functions)
install(CODE "if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/_CPack_Packages/.*)/usr$\")
  file(INSTALL \"${CMAKE_CURRENT_BINARY_DIR}/_voroflip\"
       DESTINATION \"\${CMAKE_INSTALL_PREFIX}/share/zsh/vendor-completions\")
endif()")
