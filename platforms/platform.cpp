#include "platforms/platform.hpp"

#include <algorithm>
#include <numeric>

#include "platforms/assumptions.hpp"
#include "platforms/drawing.hpp"
#include "platforms/fabric/background.hpp"
#include "platforms/input.hpp"
#include "platforms/node/matrix.hpp"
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
  explicit MachinePlatform(Description described)
      : fit_(described.fit), machine_(std::make_shared<Machine>(std::move(described))) {}

  PlacedJob place(const Options& options, const RankWish& wish) const override {
    MachineJob job = seat_job(machine_, options, wish);
    return {std::move(job.allocation), job.placement, fit_};
  }

  PlatformSummary summary(const Options& options) const override {
    const MachineJob job = seat_nodes(options);
    const Fabric& fabric = *job.allocation->fabric();
    const std::vector<int>& counts = fabric.counts();
    PlatformSummary whole{machine_->name, machine_->description, 0, fabric.switches(), fabric.describe()};
    if (const std::size_t busy = background_nodes(*machine_, counts, job.nodes, seed_of(options)).size(); busy > 0) {
      whole.fabrics.push_back(fmt::format("background: {} nodes, {} traffic at a load of {}", busy,
                                          machine_->values.text("background.pattern"),
                                          machine_->values.text("background.load")));
    }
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
    whole.matrix = path_matrix(shown_class(options));
    return whole;
  }

  RouteSummary route(const Options& options, const std::string& from, const std::string& to) const override {
    MachineAllocation allocation(machine_);
    const Address source = find_address(*machine_, allocation, in_full(from, options));
    const Address target = find_address(*machine_, allocation, in_full(to, options));
    const std::int32_t first = allocation.add_node(source.node);
    const std::int32_t second = source.node == target.node ? first : allocation.add_node(target.node);
    const auto endpoint = [&](std::int32_t node, const Address& address) {
      const int first_socket = allocation.routes_of(address.node).host_for(0, 0);
      return allocation.endpoint_at(node, address.host == any_host ? first_socket : address.host);
    };
    const EndpointId start = endpoint(first, source);
    const EndpointId end = endpoint(second, target);
    const bool has_job = options.has(option().nodes) || options.has(option().ranks) || options.has(option().hostfile);
    std::vector<NodeRef> nodes = has_job ? seat_nodes(options).nodes : std::vector<NodeRef>();
    nodes.insert(nodes.end(), {source.node, target.node});
    allocation.connect(fabric_around(*machine_, nodes, options));
    return summarize_route(allocation, start, end, allocation.host_name(start), allocation.host_name(end));
  }

  SimgridExport to_simgrid(const Options& options) const override { return export_job(machine_, options); }

  std::string drawing(const Options& options) const override {
    return draw_machine(*machine_, shown_class(options), *seat_nodes(options).allocation->fabric());
  }

private:
  std::shared_ptr<const FitRecord> fit_;
  std::shared_ptr<const Machine> machine_;

  /// For a question in which nothing runs: `--nodes` alone need not fill them with ranks.
  MachineJob seat_nodes(Options options) const {
    if (options.has(option().nodes) && !options.has(option().ranks) && !options.has(option().hostfile)) {
      options.values.try_emplace(option().ranks_per_node.name, "1");
    }
    return seat_job(machine_, options, {});
  }

  /// The one asked for, or else the first with GPUs, which has the most to show.
  const NodeClass& shown_class(const Options& options) const {
    const auto with_gpus = std::ranges::find_if(machine_->classes, &NodeClass::gpus);
    return names_classes(options) || with_gpus == machine_->classes.end()
               ? machine_->classes[selected_classes(*machine_, options).front()]
               : *with_gpus;
  }

  /// "3", "3.gpu1" and "gpu1" are short for a node of the job's class, the first if none is numbered.
  std::string in_full(const std::string& name, const Options& options) const {
    if (name.find('-') != std::string::npos || machine_->looks_like_a_node(name.substr(0, name.find('.')))) {
      return name;
    }
    const std::string& prefix = machine_->classes[selected_classes(*machine_, options).front()].host_prefix;
    if (parse_index(name.substr(0, name.find('.')))) {
      return prefix + "-" + name;
    }
    return starts_like_a_memory(name) ? prefix + "-0." + name : name;
  }
};

} // namespace

std::unique_ptr<Platform> open_platform(const Options& options, const std::vector<std::string>& settings) {
  const std::string name = options.text(option().platform).value_or("");
  if (is_simgrid_file(name)) {
    if (!settings.empty()) {
      throw InputError(
          "--set {}: a SimGrid XML platform is taken literally; edit the file, or export it again with --set",
          settings.front());
    }
    return open_xml_platform(name);
  }
  return open_machine(read_description(name, settings));
}

std::unique_ptr<Platform> open_machine(Description described) {
  return std::make_unique<MachinePlatform>(std::move(described));
}

std::unique_ptr<Platform> open_machine_text(std::string_view toml, const std::string& path) {
  return std::make_unique<MachinePlatform>(read_description_text(toml, path));
}

} // namespace fabricast
