#include "sim/library/library.hpp"

#include <algorithm>
#include <sstream>

#include <toml++/toml.h>

#include "sim/embedded_file.hpp"
#include "sim/errors.hpp"
#include "sim/library/parameters.hpp"
#include "sim/nccl/algorithms.hpp"

namespace fabricast {

std::span<const EmbeddedFile> library_files();

namespace {

/// Parsed once, as that would be much of a small replay's time.
const toml::table& read_file(std::string_view name) {
  static std::map<std::string_view, toml::table> parsed;
  const EmbeddedFile& file = *std::ranges::find(library_files(), name, &EmbeddedFile::name);
  const auto found = parsed.find(file.name);
  return found != parsed.end() ? found->second : parsed[file.name] = toml::parse(file.text, file.name);
}

using Entry = toml::node_view<const toml::node>;

double quantity(Entry entry, Dimension dimension, double absent = 0) {
  return entry ? parse_quantity(*entry.value<std::string>(), dimension) : absent;
}

/// "bruck<512 linear<256K pairwise": the first whose bound is above the size.
std::vector<Library::Rule::Pick> read_picks(const Library& library, CollectiveKind kind, const std::string& text) {
  std::vector<Library::Rule::Pick> picks;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::size_t sign = word.find('<');
    const Algorithm* algorithm = library.find(kind, word.substr(0, sign));
    if (algorithm == nullptr) {
      throw std::logic_error(fmt::format("a library's table for {} names '{}'", name_of(kind), word));
    }
    picks.push_back({algorithm, unlimited});
    if (sign != std::string::npos) {
      picks.back().bytes_below = parse_quantity(word.substr(sign + 1), Dimension::size);
    }
  }
  return picks;
}

nccl::WireProtocol read_wire_protocol(Entry entry, std::size_t index) {
  const auto planning = [](Entry shape) {
    const auto time = [shape](const char* key) { return quantity(shape[key], Dimension::time); };
    return nccl::WireProtocol::Planning{time("base"), time("nvlink"), time("pcie"), time("network"),
                                        shape["efficiency"].value_or(1.0)};
  };
  const auto rate = [](Entry each) { return quantity(each, Dimension::bandwidth, unlimited); };
  const auto rates = [&](Entry list) { return std::array{rate(list[0]), rate(list[1]), rate(list[2])}; };
  std::vector<double> corrections;
  for (const toml::node& each : *entry["tree-corrections"].as_array()) {
    corrections.push_back(each.value_or(1.0));
  }
  return {*entry["name"].value<std::string>(),
          static_cast<nccl::WireProtocol::Signal>(index),
          entry["payload"].value_or(1.0),
          quantity(entry["chunk-bytes"], Dimension::size),
          quantity(entry["least-channel-bytes"], Dimension::size),
          quantity(entry["thread-round"], Dimension::time),
          {planning(entry["ring"]), planning(entry["tree"])},
          rates(entry["tree-channel-limits"]),
          rates(entry["bus-limits"]),
          rate(entry["channel-limit"]),
          corrections,
          quantity(entry["least-hop-across-nodes"], Dimension::time),
          entry["allreduce-plateau"].value_or(1.0)};
}

/// The family's values under the allocation's overrides.
void read_protocol(const std::string& family, const Allocation& allocation, Library& library) {
  const std::string name = family + "-protocol";
  const toml::table& file = read_file(name);
  for (const ProtocolField& field : protocol_fields()) {
    const std::string key = family + "." + field.parameter.name;
    const Entry entry = file[field.parameter.name];
    const std::optional<std::string> value = entry["value"].value<std::string>();
    // On a literal platform only the eager limits are left: they say who waits for whom, and add no time.
    const bool applies = value && (!allocation.literal || key.ends_with("eager-limit"));
    if (const auto set = allocation.library_settings.find(key); set != allocation.library_settings.end()) {
      field.store(library.protocol, field.parameter, set->second);
    } else if (applies) {
      field.store(library.protocol, field.parameter, *value);
      if (entry["assumed"] && (allocation.device == Device::gpu || !entry["gpu-only"])) {
        library.assumptions.push_back({key, *value, *entry["assumed"].value<std::string>(), {field.bears_on}});
      }
    }
  }
}

} // namespace

Library::Library(const std::string& name, const Allocation& allocation) {
  const toml::table& file = read_file(name);
  if (file["gpu-only"] && allocation.device != Device::gpu) {
    throw InputError("--library {} runs only on GPUs; add --device gpu, or choose openmpi or mpich", name);
  }
  read_protocol(*file["family"].value<std::string>(), allocation, *this);
  few_elements_allreduce = *file["few-elements-allreduce"].value<std::string>();
  fuses_reductions = file["fuses-reductions"].value_or(false);
  for (std::size_t index = 0; file["protocols"][index]; ++index) {
    if (protocol.wire_protocol == 0 || protocol.wire_protocol == index + 1) {
      wire_protocols.push_back(read_wire_protocol(file["protocols"][index], index));
    }
  }

  for (std::size_t kind = 0; kind < rules.size(); ++kind) {
    for (const toml::node& node : *file["select"][collective_names[kind]].as_array()) {
      const Entry row(node);
      rules[kind].push_back({row["ranks-below"].value_or(std::int64_t{most_ranks} + 1),
                             row["power-of-two"].value_or(false), row["two-levels"].value_or(false),
                             row["times-ranks"].value_or(false),
                             read_picks(*this, static_cast<CollectiveKind>(kind), *row["pick"].value<std::string>())});
    }
  }
}

const Algorithm* Library::find(CollectiveKind kind, std::string_view name) const {
  const Algorithm* own = is_nccl() ? find_algorithm(nccl::algorithms_for(kind), name) : nullptr;
  if (own == nullptr && name == "two-level" && is_nccl()) {
    return nullptr; // its parts would run among fewer ranks than the channels hold
  }
  return own != nullptr ? own : find_algorithm(algorithms_for(kind), name);
}

} // namespace fabricast
