add_library(mishap MODULE mishap.c)
target_compile_definitions(mishap PRIVATE _GNU_SOURCE)

fabricast_test(robustness fabricast_test_scratch
  fuzz_test.cpp
  limits_test.cpp
  outputs_test.cpp
  saved_files_test.cpp
  stored_test.cpp)
target_link_libraries(test_robustness PRIVATE fabricast_fuzz_targets)
target_compile_definitions(test_robustness PRIVATE FABRICAST_MISHAP="$<TARGET_FILE:mishap>")
add_dependencies(test_robustness mishap)
target_compile_definitions(test_robustness PRIVATE FABRICAST_IS_SANITIZED=$<IF:$<CONFIG:Sanitize>,true,false>)
