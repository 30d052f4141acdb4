set(manual_page ${CMAKE_CURRENT_BINARY_DIR}/fabricast.1)
add_custom_command(OUTPUT ${manual_page}.gz
  COMMAND fabricast manual > ${manual_page}
  COMMAND gzip -9nf ${manual_page}
  DEPENDS fabricast)
# All that `cmake --install` needs.
add_custom_target(product ALL DEPENDS ${manual_page}.gz Fabricast)

install(FILES ${manual_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME fabricast)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

add_executable(fabricast_launcher launcher.c)
target_compile_definitions(fabricast_launcher PRIVATE _GNU_SOURCE)
target_link_options(fabricast_launcher PRIVATE -static -s)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME fabricast)
  set(CPACK_PACKAGE_CONTACT "The Fabricast project")
  set(CPACK_PACKAGE_DESCRIPTION "A discrete-event cluster simulator on SimGrid. It replays FFT, HPL, HPL-AI,\n\
collectives and traces on platforms with InfiniBand, PCIe and NVLink.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, python3")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, python3-pandas")
  set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
  include(CPack)
endif()
