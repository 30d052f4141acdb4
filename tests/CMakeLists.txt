find_package(doctest REQUIRED)

add_library(fabricast_test_main OBJECT main.cpp)
target_link_libraries(fabricast_test_main PUBLIC doctest::doctest)
target_compile_definitions(fabricast_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  FABRICAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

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
