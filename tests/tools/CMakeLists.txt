fabricast_test(tools fabricast_test_scratch
  bad_input_test.cpp
  commands_test.cpp
  docs_test.cpp
  export_test.cpp
  import_test.cpp
  library_test.cpp
  linpack_test.cpp
  nccl_test.cpp
  packet_level_test.cpp
  prediction_test.cpp
  series_test.cpp
  worker_test.cpp)
