#include "platforms/import/node_facts.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "platforms/import/parts.hpp"
#include "sim/errors.hpp"

namespace fabricast::importing {
namespace {

constexpr double memory_held_back = 0.25; // the most that a system or Slurm keeps from jobs
constexpr double memory_spread = 0.04;    // among like nodes
constexpr double line_coding = 0.21;      // which a stated rate may or may not count

bool differ(double one, double other, double tolerance) {
  return std::abs(one - other) > tolerance * std::max(one, other);
}

template <class Type>
void improve(Fact<Type>& known, const Fact<Type>& more) {
  if (more && (!known || (more.is_firm() && !known.is_firm()))) {
    known = more;
  }
}

/// Keeps the first disagreement between firm facts.
class Comparison {
public:
  std::optional<std::string> verdict;

  template <class Type, class Clash, class Text>
  void check(const Fact<Type>& one, const Fact<Type>& other, Clash clash, Text text) {
    if (!verdict && one.is_firm() && other.is_firm() && clash(one.value, other.value)) {
      verdict = fmt::format("{} has {}, but {} has {}", one.place, text(one.value), other.place, text(other.value));
    }
  }

  template <class Clash = std::not_equal_to<>>
  void count(const Fact<int>& one, const Fact<int>& other, std::string_view noun, Clash clash = {}) {
    check(one, other, clash, [noun](int count) { return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"); });
  }

  void model(const Fact<std::string>& one, const Fact<std::string>& other, const std::string& section) {
    const auto clash = [&](const std::string& left, const std::string& right) {
      return left != right && are_different_parts(section, left, right);
    };
    check(one, other, clash, [](const std::string& name) { return "'" + name + "'"; });
  }
};

/// The step of the tree at which the paths to two devices part: 0 for SYS, 1 for NODE, 2 for PHB, 3 below a switch.
std::vector<std::ptrdiff_t> gpu_distances(const Layout& layout) {
  std::vector<std::ptrdiff_t> distances;
  for (const PlacedDevice& one : layout.devices) {
    for (const PlacedDevice& other : layout.devices) {
      if (one.is_gpu && other.is_gpu) {
        distances.push_back(std::ranges::mismatch(one.path, other.path).in1 - one.path.begin());
      }
    }
  }
  return distances;
}

std::size_t first_run(const std::vector<int>& set, int stride) {
  return std::ranges::adjacent_find(set, [stride](int cpu, int next) { return next != cpu + stride; }) - set.begin();
}

} // namespace

void Nvlinks::add_switch(const std::vector<int>& uplinks) {
  for (std::size_t gpu = 0; gpu < uplinks.size(); ++gpu) {
    for (std::size_t peer = 0; peer < uplinks.size(); ++peer) {
      if (const int links = std::min(uplinks[gpu], uplinks[peer]); links > 0 && gpu != peer) {
        between[gpu][peer] = links;
        is_switched = true;
      }
    }
  }
}

std::optional<std::string> contradiction(const NodeFacts& one, const NodeFacts& other) {
  Comparison both;
  both.count(one.gpus, other.gpus, "GPU");
  both.count(one.cores, other.cores, "core");
  if (!one.cores.is_firm() || !other.cores.is_firm()) { // else they may differ, as Slurm can count NUMA domains
    both.count(one.sockets, other.sockets, "socket");
  }
  both.count(one.rdma_devices, other.rdma_devices, "RDMA device");
  for (const auto& [left, right] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    if (!both.verdict && right->threads && left->least_threads.value > right->threads.value) {
      return fmt::format("{} mentions CPU {}, but {} has no more than {} hardware threads", left->least_threads.place,
                         left->least_threads.value - 1, right->threads.place, right->threads.value);
    }
    const int devices_in_use = static_cast<int>(left->ports.value.devices.size());
    both.count({devices_in_use, left->ports.place, left->ports.doubt}, right->rdma_devices, "RDMA device",
               std::greater<>());
  }
  both.check(
      one.memory_bytes, other.memory_bytes,
      [](double left, double right) { return differ(left, right, memory_held_back); },
      [](double bytes) { return format_quantity(bytes, Dimension::size) + " of memory"; });
  both.check(
      one.port_rate, other.port_rate, [](double left, double right) { return differ(left, right, line_coding); },
      [](double rate) { return fmt::format("ports of {:.4g} Gb/s", rate / gigabit_per_s); });
  both.model(one.cpu_model, other.cpu_model, "cpu");
  both.model(one.gpu_model, other.gpu_model, "gpu");
  if (!both.verdict && one.layout.value.from_matrix && other.layout.value.from_matrix &&
      (one.nvlinks.value != other.nvlinks.value ||
       gpu_distances(one.layout.value) != gpu_distances(other.layout.value))) {
    return fmt::format("{} and {} show different paths between the GPUs", one.layout.place, other.layout.place);
  }
  return both.verdict;
}

void merge(NodeFacts& known, const NodeFacts& more, const std::string& subject) {
  if (const std::optional<std::string> clash = contradiction(known, more)) {
    throw InputError(
        "the files contradict each other about {}: {}. If they are of different machines, import them apart; if one "
        "was made in a job with part of a node, make it again with the whole node",
        subject, *clash);
  }
  for (const auto member : {&NodeFacts::sockets, &NodeFacts::cores, &NodeFacts::threads, &NodeFacts::least_threads,
                            &NodeFacts::gpus, &NodeFacts::rdma_devices}) {
    improve(known.*member, more.*member);
  }
  if (more.gpu_model && !find_part("gpu", known.gpu_model.value).is_exact &&
      find_part("gpu", more.gpu_model.value).is_exact) {
    known.gpu_model = more.gpu_model;
  }
  for (const auto member : {&NodeFacts::cpu_model, &NodeFacts::gpu_model, &NodeFacts::nic_model}) {
    improve(known.*member, more.*member);
  }
  if (more.layout.value.from_matrix && !known.layout.value.from_matrix) {
    known.layout = more.layout;
    known.nvlinks = more.nvlinks;
  }
  improve(known.layout, more.layout);
  improve(known.nvlinks, more.nvlinks);
  improve(known.memory_bytes, more.memory_bytes);
  improve(known.ports, more.ports);
  improve(known.port_rate, more.port_rate);
}

bool are_alike(const NodeFacts& one, const NodeFacts& other) {
  const auto counted = [](const NodeFacts& node) {
    return std::tie(node.sockets.value, node.cores.value, node.gpus.value, node.ports.value.count, node.port_rate.value,
                    node.cpu_model.value, node.gpu_model.value, node.layout.value.devices, node.nvlinks.value);
  };
  return counted(one) == counted(other) && !differ(one.memory_bytes.value, other.memory_bytes.value, memory_spread);
}

std::vector<double> read_affinities(const std::vector<std::vector<int>>& sets, const std::string& place,
                                    NodeFacts& facts) {
  constexpr std::size_t fewest_cores = 4; // fewer are a job's share, not a NUMA domain
  constexpr int most_in_quadrant = 16;    // cores in a quarter of an EPYC
  constexpr int fewest_in_whole_cpu = 48; // no CPU is split into more than two domains this large
  if (sets.empty() || std::ranges::any_of(sets, [](const auto& set) { return set.size() < fewest_cores; })) {
    return {};
  }
  const std::vector<int>& first = sets.front();
  const int stride = first[1] - first[0]; // some boards deal CPU numbers to the sockets in turn
  const int run = static_cast<int>(first_run(first, stride));
  const int width = std::min(run + 1, static_cast<int>(first.size()));
  int highest = 0;
  for (const std::vector<int>& set : sets) {
    highest = std::max(highest, set.back());
  }
  // A second run holds the second hardware threads, which are numbered after all the cores.
  const int span = width < std::ssize(first) ? first[width] - first[0] : highest + 1;
  const int domains = stride > 1 ? stride : std::max(1, (span + width - 1) / width);
  const bool are_quadrants = domains == 4 && width <= most_in_quadrant;
  const int sockets = domains <= 2 || width >= fewest_in_whole_cpu ? domains : (are_quadrants ? 1 : 2);
  const std::string doubt =
      fmt::format("CPU affinities suggest {} NUMA domain{} of {} cores", domains, domains == 1 ? "" : "s", width);
  facts.sockets = {sockets, place, doubt};
  facts.cores = {domains * width, place, doubt};
  facts.least_threads = {highest + 1, place};
  std::vector<double> positions;
  positions.reserve(sets.size());
  for (const std::vector<int>& set : sets) {
    positions.push_back(((stride > 1 ? set.front() : set.front() / width) % domains + 0.5) / domains);
  }
  return positions;
}

} // namespace fabricast::importing
