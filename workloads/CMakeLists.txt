add_library(fabricast_workloads STATIC
  forecast.cpp
  grid.cpp
  limits.cpp
  workload.cpp
  fft/box_reshape.cpp
  fft/bricks.cpp
  fft/exchange.cpp
  fft/fft.cpp
  fft/layout.cpp
  fft/pencils.cpp
  fft/problem.cpp
  linpack/exchanges.cpp
  linpack/factorisation.cpp
  linpack/hpl.cpp
  linpack/hpl_ai.cpp
  linpack/matrix.cpp
  linpack/pivoted_lu.cpp
  linpack/plan.cpp
  linpack/problem.cpp
  linpack/refinement.cpp
  linpack/schedule.cpp
  linpack/spill.cpp
  micro/collectives.cpp
  micro/local.cpp
  micro/microbenchmark.cpp
  micro/point_to_point.cpp)
target_link_libraries(fabricast_workloads PUBLIC fabricast_sim)

add_subdirectory(traces)
