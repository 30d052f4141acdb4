add_library(fabricast_sim STATIC
  allocation.cpp
  errors.cpp
  parameter.cpp
  units.cpp
  collectives/algorithms.cpp
  collectives/allgather.cpp
  collectives/allreduce.cpp
  collectives/alltoall.cpp
  collectives/barrier.cpp
  collectives/bcast.cpp
  collectives/gather_scatter.cpp
  collectives/node_groups.cpp
  collectives/patterns.cpp
  collectives/reduce.cpp
  collectives/reduce_scatter.cpp
  collectives/scan.cpp
  collectives/step.cpp
  collectives/trees.cpp
  collectives/two_level.cpp
  containers/large_vector.cpp
  library/library.cpp
  library/parameters.cpp
  library/selector.cpp
  nccl/algorithms.cpp
  nccl/channels.cpp
  nccl/hop.cpp
  nccl/pipeline.cpp
  nccl/tuning.cpp
  network/fair_share.cpp
  network/fair_share_paths.cpp
  network/fair_share_solving.cpp
  network/link_filter.cpp
  replay/connections.cpp
  replay/options.cpp
  replay/paths.cpp
  replay/replay.cpp
  replay/summary.cpp
  replay/tracer.cpp
  replay/trails.cpp
  replay/transport.cpp
  replay/transport_flows.cpp
  replay/wildcards.cpp
  simgrid/engine.cpp
  simgrid/fast_network.cpp
  simgrid/reference_network.cpp)
file(GLOB library_data CONFIGURE_DEPENDS library/data/*.toml)
fabricast_embed(fabricast_sim library_files ${library_data})
target_compile_options(fabricast_sim PRIVATE $<$<CONFIG:Release>:-O3> $<$<CONFIG:Sanitize>:-O1>)
target_include_directories(fabricast_sim PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fabricast_sim
  PUBLIC fmt::fmt Boost::headers
  PRIVATE PkgConfig::SimGrid tomlplusplus::tomlplusplus)
