#pragma once

// A heavy header: only for the files that write or read JSON.

#include "platforms/hardware.hpp"
#include "tools/format/document.hpp"
#include "tools/study/sweep.hpp"

namespace fabricast {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NodeHardware, name, nodes, gpus, nics, nic_bandwidth_bytes_per_s,
                                   nic_cap_bytes_per_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Hardware, classes, switches, cables, ports)

} // namespace fabricast

namespace fabricast::study {

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// A sweep as flat rows: the varied columns, every other input, and then what came out.
struct Table {
  std::vector<std::string> columns;
  std::vector<Json> rows; // a cell that a row lacks is empty
};

Table table_of(const Sweep& sweep);

/// The document without its version, for one that embeds it.
Json describe_sweep(const Sweep& sweep);

} // namespace fabricast::study
