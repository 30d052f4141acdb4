fabricast_test(calibration fabricast_test_scratch
  bench.cpp
  fitted_file_test.cpp
  health_test.cpp
  real_runs_test.cpp
  recovery_test.cpp
  validate_test.cpp)
