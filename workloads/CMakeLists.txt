add_library(fabricast_workloads STATIC
  grid.cpp
  limits.cpp
  microbenchmarks.cpp
  workload.cpp
  fft/box_reshape.cpp
  fft/bricks.cpp
  fft/exchange.cpp
  fft/fft.cpp
  fft/layout.cpp
  fft/pencils.cpp
  fft/problem.cpp
  linpack/factorisation.cpp
  linpack/hpl_ai.cpp
  linpack/matrix.cpp
  linpack/refinement.cpp)
target_link_libraries(fabricast_workloads PUBLIC fabricast_sim)
