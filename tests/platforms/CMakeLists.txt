fabricast_test(platforms fabricast_platforms
  catalog_test.cpp
  fabric_test.cpp
  faults_test.cpp
  machine_file_test.cpp
  node_test.cpp
  placement_test.cpp
  simgrid_test.cpp
  topology_test.cpp)
