pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)

add_library(fabricast_import STATIC
  cabling.cpp
  class_values.cpp
  fabric_values.cpp
  findings.cpp
  groups.cpp
  import.cpp
  infiniband.cpp
  labels.cpp
  listings.cpp
  node_facts.cpp
  node_wiring.cpp
  parts.cpp
  sources.cpp
  text.cpp
  readers/class_table.cpp
  readers/device_lists.cpp
  readers/gathered.cpp
  readers/gpu_matrix.cpp
  readers/ib_rates.cpp
  readers/iblinkinfo.cpp
  readers/ibnetdiscover.cpp
  readers/ibroute.cpp
  readers/ibstat.cpp
  readers/inventory.cpp
  readers/lscpu.cpp
  readers/lstopo_text.cpp
  readers/lstopo_xml.cpp
  readers/nccl_xml.cpp
  readers/sinfo.cpp
  readers/slurm_fields.cpp
  readers/slurm_records.cpp
  readers/table_cells.cpp)
target_link_libraries(fabricast_import
  PUBLIC fabricast_platforms
  PRIVATE PkgConfig::hwloc pugixml::pugixml tomlplusplus::tomlplusplus)
fabricast_link_statically(fabricast_import archive z csv)
fabricast_embed(fabricast_import catalog_part_names ${PROJECT_SOURCE_DIR}/platforms/catalog/parts/names.toml)
