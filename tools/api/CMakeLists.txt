# Every layer in one shared library, for other programs. Ours links them statically, and so starts sooner.
set(layers fabricast_sim fabricast_platforms fabricast_import fabricast_workloads fabricast_traces fabricast_tools)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(Fabricast SHARED ${objects})
add_library(Fabricast::Fabricast ALIAS Fabricast)
set_target_properties(Fabricast PROPERTIES OUTPUT_NAME fabricast LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(Fabricast PUBLIC fmt::fmt PRIVATE fabricast_tools)
target_link_options(Fabricast PRIVATE LINKER:-Bsymbolic-functions)
target_compile_features(Fabricast PUBLIC cxx_std_20)
target_include_directories(Fabricast PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/fabricast>)

install(TARGETS Fabricast EXPORT FabricastTargets)

# Installs `header` and the headers of ours that it includes.
function(install_header header folder)
  get_property(installed DIRECTORY PROPERTY installed_headers)
  if(header IN_LIST installed)
    return()
  endif()
  set_property(DIRECTORY APPEND PROPERTY installed_headers ${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
  install(FILES ${PROJECT_SOURCE_DIR}/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/fabricast/${folder})
  file(STRINGS ${PROJECT_SOURCE_DIR}/${header} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "#include \"(.+)\"" "\\1")
  foreach(included IN LISTS includes)
    cmake_path(GET included PARENT_PATH parent)
    install_header(${included} ${parent})
  endforeach()
endfunction()
install_header(tools/api/fabricast.hpp "")

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Fabricast)
write_basic_package_version_file(FabricastConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT FabricastTargets NAMESPACE Fabricast:: DESTINATION ${package_folder})
install(FILES FabricastConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/FabricastConfigVersion.cmake DESTINATION ${package_folder})
install(DIRECTORY example/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples/halo)

# So that the example is compiled and linted with the rest.
add_executable(halo_example EXCLUDE_FROM_ALL example/halo.cpp)
target_link_libraries(halo_example PRIVATE Fabricast::Fabricast)

# The benchmark builds this one.
add_executable(api_calls EXCLUDE_FROM_ALL ../benchmarks/api_calls.cpp)
target_link_libraries(api_calls PRIVATE Fabricast::Fabricast)
