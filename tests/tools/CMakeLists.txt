find_package(nlohmann_json REQUIRED)

fabricast_test(tools fabricast_tools
  bad_input_test.cpp
  commands_test.cpp
  docs_test.cpp
  export_test.cpp
  import_test.cpp
  library_test.cpp
  linpack_test.cpp
  packet_level_test.cpp
  prediction_test.cpp
  scratch.cpp
  series_test.cpp
  worker_test.cpp)
target_link_libraries(test_tools PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(test_tools PRIVATE FABRICAST_BIN_DIR="$<TARGET_FILE_DIR:fabricast>")
add_dependencies(test_tools fabricast)
