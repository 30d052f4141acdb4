target_sources(fabricast_tools PRIVATE
  detail_json.cpp
  link_maps.cpp
  page.cpp
  perfetto.cpp
  run_report.cpp
  run_watch.cpp
  timeline.cpp)

# All that a page is made of is gathered in one folder, and compiled into the library.
set(web ${CMAKE_CURRENT_SOURCE_DIR}/web)
set(gathered ${CMAKE_CURRENT_BINARY_DIR}/web)
find_program(ESBUILD esbuild REQUIRED)
find_file(D3_SCRIPT d3.min.js PATHS /usr/share/nodejs/d3/dist NO_DEFAULT_PATH REQUIRED
  DOC "The bundle of d3 version 5, from Debian's node-d3")
set(D3_LICENCES "/usr/share/doc/node-d3*/copyright" CACHE STRING "The notices of the modules in that bundle")

file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/*.js ${web}/*.css ${web}/page.html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web_sources} ${D3_SCRIPT})
file(GLOB pages ${web}/pages/*.js)
file(REMOVE_RECURSE ${gathered})
execute_process(COMMAND ${ESBUILD} ${pages} --bundle --target=es2020 --log-level=warning --outdir=${gathered}/pages
  --loader:.css=text WORKING_DIRECTORY ${web} COMMAND_ERROR_IS_FATAL ANY)
file(COPY ${web}/page.html ${web}/page.css DESTINATION ${gathered})
file(COPY_FILE ${D3_SCRIPT} ${gathered}/d3.min.js)

file(GLOB notices ${D3_LICENCES})
if(NOT notices)
  message(FATAL_ERROR "Reports must carry d3's licence, and ${D3_LICENCES} is not there; set D3_LICENCES")
endif()
execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${notices} OUTPUT_FILE ${gathered}/licences.txt
  COMMAND_ERROR_IS_FATAL ANY)

file(GLOB_RECURSE gathered_files ${gathered}/*)
fabricast_embed(fabricast_tools report_files BASE ${gathered} ${gathered_files})
