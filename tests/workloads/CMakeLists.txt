fabricast_test(workloads fabricast_workloads
  fft_test.cpp
  hpl_ai_test.cpp
  hpl_test.cpp
  microbenchmarks_test.cpp
  tally.cpp)
