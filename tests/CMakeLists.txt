find_package(doctest REQUIRED)

add_library(fabricast_test_main STATIC main.cpp)
target_link_libraries(fabricast_test_main PUBLIC doctest::doctest)
target_compile_definitions(fabricast_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  FABRICAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# For tests that type commands as a user would.
find_package(nlohmann_json REQUIRED)
add_library(fabricast_test_scratch STATIC tools/scratch.cpp)
target_link_libraries(fabricast_test_scratch PUBLIC fabricast_test_main fabricast_tools nlohmann_json::nlohmann_json)
target_compile_definitions(fabricast_test_scratch PUBLIC FABRICAST_BIN_DIR="$<TARGET_FILE_DIR:fabricast>")
target_compile_options(fabricast_test_scratch PRIVATE -O0)
add_dependencies(fabricast_test_scratch fabricast)

# One test program for each folder, linked only to the layer that it tests.
function(fabricast_test name library)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE fabricast_test_main ${library})
  target_compile_options(test_${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

add_subdirectory(sim)
add_subdirectory(platforms)
add_subdirectory(workloads)
add_subdirectory(tools)
add_subdirectory(traces)
add_subdirectory(calibration)
add_subdirectory(lessons)
add_subdirectory(measurements)
add_subdirectory(report)
add_subdirectory(study)
add_subdirectory(fuzz)
add_subdirectory(robustness)
add_subdirectory(install)
if(FABRICAST_PYTHON)
  add_subdirectory(python)
endif()
