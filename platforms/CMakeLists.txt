add_library(fabricast_platforms STATIC
  assumptions.cpp
  drawing.cpp
  faults.cpp
  hardware.cpp
  input.cpp
  machine.cpp
  machine_allocation.cpp
  options.cpp
  platform.cpp
  toml_file.cpp
  description/catalog.cpp
  description/description.cpp
  description/keys.cpp
  description/lists.cpp
  description/reader.cpp
  description/values.cpp
  description/writer.cpp
  fabric/background.cpp
  fabric/dragonfly.cpp
  fabric/fabric.cpp
  fabric/fat_tree.cpp
  fabric/graph.cpp
  fabric/graph_text.cpp
  fabric/kinds.cpp
  fabric/network.cpp
  fabric/shortest_paths.cpp
  fabric/topology.cpp
  fabric/torus.cpp
  fabric/wiring.cpp
  node/graph.cpp
  node/matrix.cpp
  node/paths.cpp
  node/pcie_tree.cpp
  node/routes.cpp
  node/share.cpp
  placement/hostfile.cpp
  placement/layout.cpp
  placement/seating.cpp
  simgrid/export.cpp
  simgrid/xml_allocation.cpp
  simgrid/xml_file.cpp
  simgrid/xml_platform.cpp
  simgrid/xml_writer.cpp
  simgrid/zones.cpp)
target_link_libraries(fabricast_platforms
  PUBLIC fabricast_sim
  PRIVATE PkgConfig::SimGrid pugixml::pugixml tomlplusplus::tomlplusplus)

set(machines generic sdumont phoenix a100-pcie a100-sxm4)
list(TRANSFORM machines REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/catalog/\\0.toml")
fabricast_embed(fabricast_platforms catalog_machines ${machines})

set(parts cpus gpus nics)
list(TRANSFORM parts REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/catalog/parts/\\0.toml")
fabricast_embed(fabricast_platforms catalog_parts ${parts})

add_subdirectory(import)
