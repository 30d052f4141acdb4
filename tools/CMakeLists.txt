find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(fabricast_tools STATIC
  drawing_file.cpp
  hpl_input.cpp
  import_command.cpp
  job.cpp
  kit.cpp
  loop.cpp
  machine_output.cpp
  output_files.cpp
  platform_queries.cpp
  reference.cpp
  run.cpp
  seeds.cpp
  series.cpp
  series_jobs.cpp
  trace_observers.cpp
  trace_replay.cpp
  trace_writing.cpp
  worker.cpp
  format/command_text.cpp
  format/import_text.cpp
  format/json.cpp
  format/platform_text.cpp
  format/reference_text.cpp
  format/result_text.cpp
  format/series_text.cpp
  format/text.cpp
  format/trace_text.cpp)
file(GLOB_RECURSE kit_files CONFIGURE_DEPENDS kit/*)
fabricast_embed(fabricast_tools kit_files BASE ${CMAKE_CURRENT_SOURCE_DIR}/kit ${kit_files})
target_link_libraries(fabricast_tools PUBLIC fabricast_platforms fabricast_traces PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(fabricast_tools PUBLIC fabricast_import)
target_compile_definitions(fabricast_tools PUBLIC FABRICAST_VERSION="${PROJECT_VERSION}")

# Each of these adds its sources to the library.
add_subdirectory(calibration)
add_subdirectory(explain)
add_subdirectory(lessons)
add_subdirectory(measurements)
add_subdirectory(report)
add_subdirectory(study)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(fabricast ${cli_sources})
target_link_libraries(fabricast PRIVATE fabricast_tools CLI11::CLI11)
install(TARGETS fabricast)

add_subdirectory(api)
add_subdirectory(packaging)
if(FABRICAST_PYTHON)
  add_subdirectory(python)
endif()
