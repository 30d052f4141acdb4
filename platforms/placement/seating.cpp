#include "platforms/placement/seating.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <boost/tokenizer.hpp>
#include <fmt/format.h>

#include "platforms/assumptions.hpp"
#include "platforms/input.hpp"
#include "platforms/node/share.hpp"
#include "platforms/options.hpp"
#include "platforms/placement/hostfile.hpp"

namespace fabricast {
namespace {

constexpr int highest_gpu = 1023;
constexpr std::size_t most_links_unvetted = 1 << 20; // these take a few hundredths of a second

std::vector<int> listed_gpus(const Options& options) {
  std::vector<int> gpus;
  const std::string text = options.text(option().gpus).value_or("");
  for (const std::string& item : boost::tokenizer(text, boost::char_separator<char>(", "))) {
    const std::size_t dash = item.find('-');
    const int first = parse_index(item.substr(0, dash)).value_or(-1);
    const int last = parse_index(item.substr(dash + 1)).value_or(-1);
    if (first < 0 || last < first || last > highest_gpu) {
      throw InputError("--gpus: cannot read '{}'; write it like 0,1,4,5 or 0-3", item);
    }
    for (int gpu = first; gpu <= last; ++gpu) {
      if (std::ranges::count(gpus, gpu) > 0) {
        throw InputError("--gpus: GPU {} stands twice; to share GPUs, raise --ranks-per-node", gpu);
      }
      gpus.push_back(gpu);
    }
  }
  return gpus;
}

std::optional<Device> asked_device(const Options& options) {
  const std::optional<Device> device = options.choice<Device>(option().device);
  if (options.has(option().gpus) && device == Device::cpu) {
    throw InputError("--gpus contradicts --device cpu; leave one out");
  }
  return options.has(option().gpus) ? Device::gpu : device;
}

std::vector<int> classes_of(const std::vector<NodeRef>& nodes) {
  std::vector<int> classes;
  for (const NodeRef& node : nodes) {
    if (std::ranges::count(classes, node.node_class) == 0) {
      classes.push_back(node.node_class);
    }
  }
  return classes;
}

class Seating {
public:
  Seating(const std::shared_ptr<const Machine>& machine, const Options& options)
      : machine_(*machine), options_(options), allocation_(std::make_unique<MachineAllocation>(machine)) {}

  MachineJob seat(RankWish wish) {
    if (wish.lone_ranks && std::ssize(gpus_) >= *wish.lone_ranks) {
      wish.lone_ranks.reset(); // whoever lists that many GPUs means those of one node
    }
    const Layout layout = options_.has(option().hostfile) ? from_hostfile(wish) : lay_out(options_, wish, pool());
    const std::vector<int> on_node = layout.ranks_on_nodes();
    for (std::size_t node = 0; node < layout.nodes.size(); ++node) {
      check_cores(machine_.classes[layout.nodes[node].node_class], on_node[node]);
      allocation_->add_node(layout.nodes[node]);
      if (allocation_->node_links() > most_links) {
        throw InputError("the job's nodes have more than {} links; use fewer nodes", most_links);
      }
    }
    seat_ranks(layout, on_node);
    allocation_->library_settings = library_settings_of(machine_);
    if (wish.vet && allocation_->node_links() > most_links_unvetted) {
      wish.vet(*allocation_);
    }
    allocation_->connect(fabric_around(machine_, layout.nodes, options_));

    const std::vector<int> classes = classes_of(layout.nodes);
    Placement placement{machine_.name, {}, std::ranges::max(on_node), threads_, layout.policy};
    for (const int node_class : classes) {
      placement.classes.push_back(machine_.classes[node_class].name);
    }
    const Values& values = machine_.values;
    allocation_->noise = noise_of(options_, {values.number("noise.jitter"), values.number("noise.skew")});
    const Values& of_nodes = machine_.classes[classes.front()].values;
    allocation_->connection_cache = {static_cast<std::size_t>(of_nodes.integer("nic.connections")),
                                     of_nodes.number("nic.connection-miss")};
    allocation_->assumptions = job_assumptions(machine_, classes, *allocation_, options_);
    allocation_->host_assumptions = host_assumptions(machine_, classes, *allocation_);
    return {std::move(allocation_), placement, layout.nodes};
  }

private:
  const Machine& machine_;
  const Options& options_;
  const int threads_ = threads_of(options_);
  const std::vector<int> gpus_ = listed_gpus(options_);
  std::unique_ptr<MachineAllocation> allocation_;

  void choose_device(const std::vector<int>& classes, std::optional<Device> asked) {
    const auto has_gpus = [&](int node_class) { return machine_.classes[node_class].gpus > 0; };
    allocation_->device = asked.value_or(std::ranges::all_of(classes, has_gpus) ? Device::gpu : Device::cpu);
    for (const int node_class : classes) {
      const NodeClass& node = machine_.classes[node_class];
      if (allocation_->device == Device::gpu && node.gpus == 0) {
        throw InputError("class {} has no GPUs; choose a class with some, or add them with --set {}.gpu.part=NAME",
                         node.name, node.name);
      }
      if (!gpus_.empty() && std::ranges::max(gpus_) >= node.gpus) {
        throw InputError("--gpus: there is no GPU {}; class {} has 0 to {}", std::ranges::max(gpus_), node.name,
                         node.gpus - 1);
      }
    }
  }

  int gpus_used(const NodeClass& node) const { return gpus_.empty() ? node.gpus : static_cast<int>(gpus_.size()); }

  NodePool pool() {
    const std::vector<int> classes = selected_classes(machine_, options_);
    choose_device(classes, asked_device(options_));
    NodePool nodes{.usual_ranks_per_node = most_ranks,
                   .dead = machine_.faults.dead_nodes,
                   .free_share = machine_.values.number("placement.free-share")};
    for (const int node_class : classes) {
      const NodeClass& node = machine_.classes[node_class];
      nodes.groups.push_back({node_class, node.count});
      const int usual = allocation_->device == Device::gpu ? std::min(gpus_used(node), node.cores)
                                                           : std::max(1, node.cores / threads_);
      nodes.usual_ranks_per_node = std::min(nodes.usual_ranks_per_node, usual);
    }
    const std::string& first = machine_.classes[classes.front()].name;
    nodes.name = classes.size() == 1 ? "class " + first : "partition " + options_.text(option().partition).value_or("");
    nodes.remedy = fmt::format(
        "ask for fewer, choose another --class or --partition, or add nodes with --set {}.node.count=N", first);
    return nodes;
  }

  Layout from_hostfile(const RankWish& wish) {
    std::optional<Device> device = asked_device(options_);
    const bool restricted = names_classes(options_);
    const std::vector<int> allowed = restricted ? selected_classes(machine_, options_) : std::vector<int>();
    Layout layout = lay_out_hostfile(options_, wish, [&](const std::string& name) {
      const Address address = find_address(machine_, *allocation_, name);
      if (machine_.faults.dead_nodes.contains(address.node)) {
        throw InputError("'{}' is in fault.dead-nodes; list another node", name);
      }
      if (restricted && std::ranges::count(allowed, address.node.node_class) == 0) {
        throw InputError("'{}' is outside the job's --class or --partition; a hostfile needs neither", name);
      }
      if (address.host != any_host) {
        const Device named = allocation_->routes_of(address.node).hosts()[address.host].device;
        if (device.value_or(named) != named) {
          throw InputError("'{}' differs from the job's device; ranks live all on CPUs or all on GPUs", name);
        }
        device = named;
      }
      return address;
    });
    choose_device(classes_of(layout.nodes), device);
    return layout;
  }

  void check_cores(const NodeClass& node, int ranks) const {
    if (std::int64_t{ranks} * threads_ > node.cores) {
      throw InputError(
          "{} ranks on a node at --threads {} need {} cores, but class {} has {}; use more nodes, or fewer "
          "ranks or threads on each",
          ranks, threads_, std::int64_t{ranks} * threads_, node.name, node.cores);
    }
  }

  /// Consecutive ranks fill the sockets in even blocks. They take one GPU each, and share only when there are too few.
  int memory_for(const NodeClass& node, int local_rank, int ranks) const {
    if (allocation_->device == Device::cpu) {
      return local_rank * node.sockets / ranks;
    }
    const int turn = local_rank * std::min(gpus_used(node), ranks) / ranks;
    return node.sockets + (gpus_.empty() ? turn : gpus_[turn]);
  }

  void seat_ranks(const Layout& layout, const std::vector<int>& on_node) {
    std::vector<std::size_t> first_memory = {0};
    for (const NodeRef& ref : layout.nodes) {
      const NodeClass& node = machine_.classes[ref.node_class];
      first_memory.push_back(first_memory.back() + node.sockets + node.gpus);
    }
    std::vector<int> seated(layout.nodes.size());
    std::vector<int> on_memory(first_memory.back());
    std::vector<std::size_t> memory_of; // by rank
    for (const auto& [node, pinned] : layout.ranks) {
      const int node_class = layout.nodes[node].node_class;
      const NodeRoutes& routes = allocation_->routes_of(layout.nodes[node]);
      const int local_rank = seated[node]++;
      const int memory = pinned != any_host ? routes.hosts()[pinned].memory
                                            : memory_for(machine_.classes[node_class], local_rank, on_node[node]);
      memory_of.push_back(first_memory[node] + memory);
      const int turn = on_memory[memory_of.back()]++;
      allocation_->seats.push_back(
          {allocation_->endpoint_at(node, pinned != any_host ? pinned : routes.host_for(memory, turn))});
    }
    std::map<std::tuple<int, int, int, double>, std::int32_t> processors;
    for (std::size_t rank = 0; rank < layout.ranks.size(); ++rank) {
      const std::int32_t node = layout.ranks[rank].node;
      const int node_class = layout.nodes[node].node_class;
      const Sharing sharing{on_memory[memory_of[rank]], on_node[node], threads_};
      const double speed = machine_.faults.speed_of(layout.nodes[node]);
      const auto [entry, is_new] = processors.try_emplace({node_class, sharing.on_memory, sharing.on_node, speed},
                                                          static_cast<std::int32_t>(processors.size()));
      if (is_new) {
        allocation_->processors.push_back(
            processor_share(machine_.classes[node_class], allocation_->device, sharing, speed));
      }
      allocation_->seats[rank].processor = entry->second;
    }
    if (allocation_->device == Device::cpu) {
      vary_sockets(layout, memory_of);
    }
  }

  /// Gives the ranks of each socket a processor of their own, where sockets differ in speed.
  void vary_sockets(const Layout& layout, const std::vector<std::size_t>& socket_of) {
    std::vector<double> spreads; // by class
    spreads.reserve(machine_.classes.size());
    for (const NodeClass& node : machine_.classes) {
      spreads.push_back(node.values.number("cpu.gemm-spread"));
    }
    std::map<std::size_t, std::vector<std::size_t>> ranks_on;
    for (std::size_t rank = 0; rank < layout.ranks.size(); ++rank) {
      if (spreads[layout.nodes[layout.ranks[rank].node].node_class] > 0) {
        ranks_on[socket_of[rank]].push_back(rank);
      }
    }
    std::vector<double> deviations = typical_deviations(ranks_on.size(), seed_of(options_));
    for (const auto& [socket, ranks] : ranks_on) {
      Processor processor = allocation_->processor_of(static_cast<Rank>(ranks.front()));
      const double spread = spreads[layout.nodes[layout.ranks[ranks.front()].node].node_class];
      processor.gemm_efficiency *= 1 + spread * deviations.back();
      deviations.pop_back();
      for (const std::size_t rank : ranks) {
        allocation_->seats[rank].processor = static_cast<std::int32_t>(allocation_->processors.size());
      }
      allocation_->processors.push_back(processor);
    }
  }
};

} // namespace

MachineJob seat_job(const std::shared_ptr<const Machine>& machine, const Options& options, RankWish wish) {
  return Seating(machine, options).seat(std::move(wish));
}

std::vector<int> selected_classes(const Machine& machine, const Options& options) {
  std::vector<int> classes;
  if (const std::optional<std::string> name = options.text(option().partition)) {
    for (const std::string& each :
         machine.partitions[find_name("partition", *name, names_in(machine.partitions))].classes) {
      classes.push_back(machine.find_class(each));
    }
  }
  if (const std::optional<std::string> name = options.text(option().node_class)) {
    const int named = machine.find_class(*name);
    if (!classes.empty() && std::ranges::count(classes, named) == 0) {
      throw InputError("class {} is not in --partition {}; leave one of them out", *name,
                       options.text(option().partition).value_or(""));
    }
    return {named};
  }
  if (!classes.empty()) {
    return classes;
  }
  const auto with_gpus = std::ranges::find_if(machine.classes, &NodeClass::gpus);
  const bool wants_gpus = asked_device(options) == Device::gpu && with_gpus != machine.classes.end();
  return {wants_gpus ? static_cast<int>(with_gpus - machine.classes.begin()) : 0};
}

bool starts_like_a_memory(std::string_view name) {
  return same_name(name.substr(0, 3), "cpu") || same_name(name.substr(0, 3), "gpu");
}

Address find_address(const Machine& machine, MachineAllocation& allocation, std::string_view name) {
  const std::size_t dot = name.find('.');
  const NodeRef node = machine.find_node(name.substr(0, dot));
  const bool may_have_domain = !machine.classes[node.node_class].host_names.empty();
  if (dot == std::string::npos || (may_have_domain && !starts_like_a_memory(name.substr(dot + 1)))) {
    return {node, any_host};
  }
  return {node, allocation.routes_of(node).find_host(name.substr(dot + 1))};
}

} // namespace fabricast
