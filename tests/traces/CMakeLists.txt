add_library(fabricast_test_desk OBJECT desk.cpp)
target_link_libraries(fabricast_test_desk PUBLIC fabricast_test_scratch)
target_compile_options(fabricast_test_desk PRIVATE -O0)

fabricast_test(traces fabricast_test_desk
  bad_trace_test.cpp
  formats_test.cpp
  otf2_test.cpp
  what_if_test.cpp
  writing_test.cpp)
target_link_libraries(test_traces PRIVATE PkgConfig::Otf2)

fabricast_test(recorder fabricast_test_desk recorder_test.cpp)
# It runs alone, because MPI ranks spin while they wait.
set_tests_properties(recorder PROPERTIES RUN_SERIAL ON SKIP_REGULAR_EXPRESSION "test cases: +0 ")

fabricast_test(trace_mutations fabricast_traces mutation_test.cpp ../sim/rig.cpp)
