fabricast_test(measurements fabricast_test_scratch
  given_test.cpp
  gpu_logs_test.cpp
  mpi_logs_test.cpp
  program_logs_test.cpp
  run_table_test.cpp
  samples_test.cpp
  shelf.cpp)

fabricast_test(probe fabricast_test_scratch probe_test.cpp shelf.cpp)
# It runs alone, because MPI ranks spin while they wait.
set_tests_properties(probe PROPERTIES RUN_SERIAL ON)
