add_library(fabricast_fuzz_targets STATIC targets.cpp)
target_link_libraries(fabricast_fuzz_targets PUBLIC fabricast_tools)
target_compile_definitions(fabricast_fuzz_targets PRIVATE FABRICAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(fabricast_fuzz_targets PRIVATE -O0)

# Every build compiles it, but only that of tools/sanitize can link it.
add_library(fabricast_fuzz_main OBJECT main.cpp)
target_link_libraries(fabricast_fuzz_main PUBLIC fabricast_fuzz_targets)
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fabricast_fuzz_main)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
