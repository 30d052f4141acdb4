add_library(fabricast_sim STATIC
  allocation.cpp
  errors.cpp
  parameter.cpp
  units.cpp
  library/parameters.cpp
  replay/options.cpp
  simgrid/engine.cpp)
target_include_directories(fabricast_sim PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fabricast_sim PUBLIC fmt::fmt Boost::headers PRIVATE PkgConfig::SimGrid tomlplusplus::tomlplusplus)
