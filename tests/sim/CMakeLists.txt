fabricast_test(sim fabricast_sim
  parameter_test.cpp)
