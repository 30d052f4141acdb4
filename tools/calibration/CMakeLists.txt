find_package(Eigen3 REQUIRED NO_MODULE)
pkg_check_modules(NLopt REQUIRED IMPORTED_TARGET GLOBAL nlopt)

target_sources(fabricast_tools PRIVATE
  account.cpp
  calibration.cpp
  calibration_text.cpp
  comparison.cpp
  comparison_text.cpp
  documents.cpp
  fit.cpp
  health.cpp
  hidden_limits.cpp
  interval.cpp
  sample.cpp
  search.cpp
  simulator.cpp
  surrogate.cpp
  suspects.cpp
  thresholds.cpp
  unknowns.cpp
  validation.cpp)
target_include_directories(fabricast_tools SYSTEM PRIVATE ${EIGEN3_INCLUDE_DIRS})
target_link_libraries(fabricast_tools PRIVATE PkgConfig::NLopt)
