#include "tools/measurements/whereabouts.hpp"

#include <algorithm>

#include "platforms/machine.hpp"
#include "platforms/options.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;
using Count = std::optional<std::int64_t>;

Facts sized(std::int64_t ranks, std::int64_t nodes, std::int64_t per_node) {
  Facts facts{{option().ranks.name, std::to_string(ranks)}, {option().nodes.name, std::to_string(nodes)}};
  if (divide_up(ranks, per_node) == nodes) {
    facts[option().ranks_per_node.name] = std::to_string(per_node);
  }
  return facts;
}

Facts from_hosts(const std::map<std::int64_t, std::string>& hosts, const Options& given) {
  std::map<std::string, std::int64_t> numbers;
  std::vector<std::int64_t> node_of;
  node_of.reserve(hosts.size());
  for (const auto& [rank, host] : hosts) {
    node_of.push_back(numbers.try_emplace(host, numbers.size()).first->second);
  }
  const std::int64_t nodes = std::ssize(numbers);
  const std::int64_t per_node = std::ranges::count(node_of, 0);
  bool is_block = true;
  bool is_cyclic = true;
  for (std::int64_t rank = 0; rank < std::ssize(node_of); ++rank) {
    is_block = is_block && node_of[rank] == rank / per_node;
    is_cyclic = is_cyclic && node_of[rank] == rank % nodes;
  }
  if (!is_block && !is_cyclic) {
    throw Question("has ranks that neither fill its nodes in turn nor are dealt round them", "a --hostfile",
                   "hostfile=hosts");
  }
  Facts facts = sized(std::ssize(node_of), nodes, per_node);
  if (!is_block || same_name(given.text(option().placement).value_or(""), "cyclic")) {
    facts[option().placement.name] = is_block ? "block" : "cyclic";
  }
  return facts;
}

Facts from_given(std::int64_t ranks, Count nodes, Count per_node, bool has_only_pairs) {
  const std::string lacking = fmt::format("does not say where its {} ranks ran", ranks);
  if (nodes && per_node && divide_up(ranks, *per_node) != *nodes) {
    if (!has_only_pairs) {
      throw Question(fmt::format("has {} ranks, which do not make {} nodes of {}", ranks, *nodes, *per_node),
                     "only the one of --nodes and --ranks-per-node that holds for it",
                     "ranks-per-node=" + whole(*per_node));
    }
    per_node.reset();
  }
  if (ranks == 1) {
    return sized(1, 1, 1);
  }
  if (nodes ? *nodes > ranks : per_node.value_or(ranks + 1) > ranks) {
    throw ranks == 2 ? Question(lacking, "--nodes 1 or --nodes 2", "nodes=2")
                     : Question(lacking, fmt::format("--nodes or --ranks-per-node, of at most {}", ranks), "nodes=2");
  }
  const std::int64_t each = per_node.value_or(divide_up(ranks, nodes.value_or(1)));
  return sized(ranks, nodes.value_or(divide_up(ranks, each)), each);
}

} // namespace

Facts whereabouts(const Log& log, const Seen& seen) {
  const Options& given = log.given().job.options;
  const std::int64_t listed = std::ssize(seen.hosts);
  const bool lists_all = listed > 0 && seen.hosts.begin()->first == 0 && seen.hosts.rbegin()->first == listed - 1 &&
                         seen.ranks.value_or(listed) == listed;
  Count nodes = given.integer(option().nodes);
  const Count per_node = given.integer(option().ranks_per_node);
  Count ranks = given.integer(option().ranks);
  if (ranks && per_node && !nodes) {
    nodes = divide_up(*ranks, *per_node);
  }
  if (seen.ranks || lists_all) {
    ranks = seen.ranks.value_or(listed);
  } else if (!ranks && nodes && per_node) {
    ranks = *nodes * *per_node;
  }
  if (ranks && given.has(option().hostfile)) {
    return {{option().ranks.name, std::to_string(*ranks)}};
  }
  if (lists_all) {
    return from_hosts(seen.hosts, given);
  }
  if (!ranks) {
    throw Question("does not say how many ranks ran, or where", "two of --nodes, --ranks and --ranks-per-node",
                   "nodes=2:ranks=64");
  }
  return from_given(*ranks, nodes, per_node, seen.has_only_pairs);
}

std::map<std::int64_t, std::string> intel_mpi_hosts(const Log& log, std::size_t from, std::size_t to) {
  std::map<std::int64_t, std::string> hosts;
  for (std::size_t line = from; line < to; ++line) {
    if (Scanner scanner(log.lines()[line]); scanner.pass("MPI startup():")) {
      const std::optional<int> rank = scanner.integer();
      if (rank && scanner.integer()) { // its process
        if (*rank == 0) {
          hosts.clear();
        }
        hosts[*rank] = scanner.word();
      }
    }
  }
  return hosts;
}

} // namespace fabricast::measuring
