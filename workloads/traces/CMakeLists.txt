pkg_check_modules(Otf2 REQUIRED IMPORTED_TARGET GLOBAL otf2>=3.0)

add_library(fabricast_traces STATIC
  builder.cpp
  diagnosis.cpp
  goal_batches.cpp
  goal_graph.cpp
  goal_reader.cpp
  lines.cpp
  native_calls.cpp
  native_reader.cpp
  native_words.cpp
  native_writer.cpp
  otf2_archive.cpp
  otf2_reader.cpp
  playback.cpp
  rank_builder.cpp
  record.cpp
  recording.cpp
  region.cpp
  simgrid_fields.cpp
  simgrid_reader.cpp
  simgrid_writer.cpp
  tape.cpp
  text_output.cpp
  trace.cpp)
target_link_libraries(fabricast_traces PUBLIC fabricast_workloads PRIVATE PkgConfig::Otf2)
fabricast_link_statically(fabricast_traces z)
