fabricast_test(platforms fabricast_platforms
  catalog_test.cpp
  fabric_test.cpp
  faults_test.cpp
  machine_file_test.cpp
  node_test.cpp
  placement_test.cpp
  simgrid_test.cpp
  topology_test.cpp)

fabricast_test(import fabricast_import
  import/merge_test.cpp
  import/mutation_test.cpp
  import/readers_test.cpp
  import/samples_test.cpp)
