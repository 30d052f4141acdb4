#include "sim/library/library.hpp"

#include <algorithm>
#include <bit>
#include <sstream>

#include <toml++/toml.h>

#include "sim/embedded_file.hpp"
#include "sim/errors.hpp"
#include "sim/library/parameters.hpp"

namespace fabricast {

std::span<const EmbeddedFile> library_files();

namespace {

toml::table read_file(std::string_view name) {
  return toml::parse(std::ranges::find(library_files(), name, &EmbeddedFile::name)->text, name);
}

/// "bruck<512 linear<256K pairwise": the first whose bound is above the size.
std::vector<Library::Rule::Pick> read_picks(CollectiveKind kind, const std::string& text) {
  std::vector<Library::Rule::Pick> picks;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::size_t sign = word.find('<');
    const Algorithm* algorithm = find_algorithm(kind, word.substr(0, sign));
    if (algorithm == nullptr) {
      throw std::logic_error(fmt::format("a library's table for {} names '{}'", name_of(kind), word));
    }
    picks.push_back(
        {algorithm, sign == std::string::npos ? unlimited : parse_quantity(word.substr(sign + 1), Dimension::size)});
  }
  return picks;
}

/// On a literal platform, only the limits are left: they say who waits for whom, and add no time.
Protocol without_costs(const Protocol& protocol) {
  return {.eager_limit_bytes = protocol.eager_limit_bytes, .local_eager_limit_bytes = protocol.local_eager_limit_bytes};
}

} // namespace

Library::Library(const std::string& name, const Allocation& allocation) {
  const toml::table file = read_file(name);
  if (file["gpu-only"].value_or(false) && allocation.device != Device::gpu) {
    throw InputError("--library {} runs only on GPUs; add --device gpu, or choose openmpi or mpich", name);
  }
  chunk_bytes = file["chunk-bytes"].value_or(Bytes{0});
  few_elements_allreduce = *file["few-elements-allreduce"].value<std::string>();
  fuses_reductions = file["fuses-reductions"].value_or(false);

  const std::string family = *file["family"].value<std::string>();
  const toml::table costs = read_file(family + "-protocol");
  for (const auto& [parameter, store] : protocol_fields()) {
    const std::string key = family + "." + parameter.name;
    const auto entry = costs[parameter.name];
    const std::optional<std::string> value = entry["value"].value<std::string>();
    if (value) {
      store(protocol, parameter, *value);
    }
    const bool for_device = allocation.device == Device::gpu || !entry["gpu-only"].value_or(false);
    if (entry["assumed"] && for_device && !allocation.literal && !allocation.library_settings.contains(key)) {
      const Cause cause = parameter.name.ends_with("overhead") ? Cause::overhead : Cause::latency;
      assumptions.push_back({key, *value, *entry["assumed"].value<std::string>(), {cause}});
    }
  }
  if (allocation.literal) {
    protocol = without_costs(protocol);
  }
  for (const auto& [parameter, store] : protocol_fields()) {
    if (const auto set = allocation.library_settings.find(family + "." + parameter.name);
        set != allocation.library_settings.end()) {
      store(protocol, parameter, set->second);
    }
  }

  for (std::size_t kind = 0; kind < rules_.size(); ++kind) {
    for (const toml::node& node : *file["select"][collective_names[kind]].as_array()) {
      const toml::table& row = *node.as_table();
      rules_[kind].push_back({row["ranks-below"].value_or(std::int64_t{most_ranks} + 1),
                              row["power-of-two"].value_or(false), row["times-ranks"].value_or(false),
                              read_picks(static_cast<CollectiveKind>(kind), *row["pick"].value<std::string>())});
    }
  }
}

const Algorithm& Library::select(CollectiveKind kind, const Call& call) const {
  const bool power_of_two = std::has_single_bit(static_cast<unsigned>(call.size));
  const Rule& rule = *std::ranges::find_if(rules_[static_cast<std::size_t>(kind)], [&](const Rule& each) {
    return call.size < each.ranks_below && (power_of_two || !each.only_powers_of_two);
  });
  const double bytes = static_cast<double>(call.bytes) * (rule.counts_all_ranks ? call.size : 1);
  const auto pick =
      std::ranges::find_if(rule.picks, [bytes](const Rule::Pick& each) { return bytes < each.bytes_below; });
  return usable(kind, *pick->algorithm, call);
}

const Algorithm& usable(CollectiveKind kind, const Algorithm& algorithm, const Call& call) {
  const std::string_view other = algorithm.stand_in == nullptr ? "" : algorithm.stand_in(call);
  return other.empty() ? algorithm : *find_algorithm(kind, other);
}

} // namespace fabricast
