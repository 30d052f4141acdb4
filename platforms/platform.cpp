#include "platforms/platform.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "platforms/assumptions.hpp"
#include "platforms/fabric/network.hpp"
#include "platforms/input.hpp"
#include "platforms/options.hpp"
#include "platforms/placement/seating.hpp"
#include "platforms/route_summary.hpp"
#include "platforms/simgrid/export.hpp"
#include "platforms/simgrid/xml_platform.hpp"

namespace fabricast {
namespace {

/// A machine from the catalog or a user's TOML file.
class MachinePlatform final : public Platform {
public:
  explicit MachinePlatform(Description described) : machine_(std::make_shared<Machine>(std::move(described))) {}

  PlacedJob place(const Options& options, const RankWish& wish) const override {
    MachineJob job = seat_job(machine_, options, wish);
    return {std::move(job.allocation), job.placement};
  }

  PlatformSummary summary(const Options& options) const override {
    const std::vector<int> counts = node_counts(seat_job(machine_, options, {}));
    const FabricSummary fabrics = summarize_fabrics(*machine_, counts);
    PlatformSummary whole{machine_->name, machine_->description, 0, fabrics.switches, fabrics.lines};
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const NodeClass& node = machine_->classes[i];
      const Values& values = node.values;
      build_node_graph(node); // so that showing a machine checks all of it
      whole.nodes += counts[i];
      whole.classes.push_back({node.name, node.count, node.sockets, node.cores, node.gpus, node.nics,
                               values.number("node.memory"), values.text("cpu.part"),
                               node.gpus > 0 ? values.text("gpu.part") : "", values.text("nic.part"),
                               values.number("nic.bandwidth"), node.notes});
    }
    whole.partitions = machine_->partitions;
    std::vector<int> classes(counts.size());
    std::iota(classes.begin(), classes.end(), 0);
    whole.assumptions =
        machine_assumptions(*machine_, names_classes(options) ? selected_classes(*machine_, options) : classes);
    return whole;
  }

  RouteSummary route(const Options& options, const std::string& from, const std::string& to) const override {
    MachineAllocation allocation(machine_);
    const Address source = find_address(*machine_, allocation, in_full(from, options));
    const Address target = find_address(*machine_, allocation, in_full(to, options));
    const std::int32_t first = allocation.add_node(source.node);
    const std::int32_t second = source.node == target.node ? first : allocation.add_node(target.node);
    const auto endpoint = [&](std::int32_t node, const Address& address) {
      const int first_socket = allocation.routes_of_class(address.node.node_class).host_for(0, 0);
      return allocation.endpoint_at(node, address.host == any_host ? first_socket : address.host);
    };
    const EndpointId start = endpoint(first, source);
    const EndpointId end = endpoint(second, target);
    return summarize_route(allocation, start, end, allocation.host_name(start), allocation.host_name(end));
  }

  SimgridExport to_simgrid(const Options& options) const override {
    const MachineJob job = seat_job(machine_, options, {});
    SimgridExport files{simgrid_xml(machine_, node_counts(job)), "", job.allocation->ranks(), smpirun_options()};
    for (const Seat& seat : job.allocation->seats) {
      files.hostfile += job.allocation->host_name(seat.endpoint) + "\n";
    }
    return files;
  }

private:
  std::shared_ptr<const Machine> machine_;

  /// A class with no count has as many nodes as the job needs.
  std::vector<int> node_counts(const MachineJob& job) const {
    std::vector<int> counts;
    for (const NodeClass& node : machine_->classes) {
      counts.push_back(node.count.value_or(1));
    }
    for (const NodeRef& node : job.nodes) {
      counts[node.node_class] = std::max(counts[node.node_class], node.index + 1);
    }
    return counts;
  }

  /// "3", "3.gpu1" and "gpu1" are short for a node of the job's class, the first if none is numbered.
  std::string in_full(const std::string& name, const Options& options) const {
    if (name.find('-') != std::string::npos) {
      return name;
    }
    const std::string& prefix = machine_->classes[selected_classes(*machine_, options).front()].host_prefix;
    if (parse_index(name.substr(0, name.find('.')))) {
      return prefix + "-" + name;
    }
    return same_name(name.substr(0, 3), "cpu") || same_name(name.substr(0, 3), "gpu") ? prefix + "-0." + name : name;
  }
};

} // namespace

std::unique_ptr<Platform> open_platform(const Options& options, const std::vector<std::string>& settings) {
  const std::string name = options.text(option().platform).value_or("");
  if (same_name(std::filesystem::path(name).extension().string(), ".xml")) {
    if (!settings.empty()) {
      throw InputError(
          "--set {}: a SimGrid XML platform is taken literally; edit the file, or export it again with --set",
          settings.front());
    }
    return open_xml_platform(name);
  }
  Description described = read_description(name);
  std::vector<Assignment> assignments;
  std::ranges::transform(settings, std::back_inserter(assignments), parse_setting);
  described.assign(std::move(assignments));
  return std::make_unique<MachinePlatform>(std::move(described));
}

} // namespace fabricast
