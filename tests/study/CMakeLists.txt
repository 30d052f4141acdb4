fabricast_test(study fabricast_test_scratch
  explain_test.cpp
  resume_test.cpp
  search_test.cpp
  shipped_test.cpp
  sweep_test.cpp)

add_test(NAME slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh $<TARGET_FILE:fabricast>)
set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
