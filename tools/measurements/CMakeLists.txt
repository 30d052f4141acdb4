target_sources(fabricast_tools PRIVATE
  given.cpp
  gpu_copies.cpp
  imb.cpp
  linpack.cpp
  log.cpp
  measurement.cpp
  nccl_tests.cpp
  osu.cpp
  perftest.cpp
  run_table.cpp
  speed3d.cpp
  table.cpp
  timing_tables.cpp
  whereabouts.cpp)
