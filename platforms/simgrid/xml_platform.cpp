#include "platforms/simgrid/xml_platform.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>

#include <boost/algorithm/string/case_conv.hpp>
#include <simgrid/kernel/routing/NetPoint.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>

#include "platforms/options.hpp"
#include "platforms/placement/hostfile.hpp"
#include "platforms/route_summary.hpp"
#include "platforms/simgrid/xml_allocation.hpp"
#include "platforms/simgrid/xml_file.hpp"
#include "sim/errors.hpp"
#include "sim/simgrid/engine.hpp"

namespace fabricast {
namespace {

using simgrid::s4u::Host;

class XmlPlatform final : public Platform {
public:
  explicit XmlPlatform(std::string path) : path_(std::move(path)) {
    load_simgrid_file(path_);
    hosts_ = simgrid_engine().get_all_hosts();
    if (hosts_.empty()) {
      throw InputError("{}: the platform has no hosts; add a <host> or a <cluster>", path_);
    }
    std::ranges::sort(hosts_, [](const Host* left, const Host* right) {
      return strverscmp(left->get_cname(), right->get_cname()) < 0;
    });
    for (const Host* host : hosts_) {
      numbers_.emplace(host->get_name(), static_cast<std::int32_t>(names_.size()));
      names_.push_back(host->get_name());
    }
    for (const std::string& name : names_) {
      numbers_.emplace(boost::to_lower_copy(name), numbers_.at(name));
    }
  }

  PlacedJob place(const Options& options, const RankWish& wish) const override {
    refuse_catalog_options(options);
    const int threads = threads_of(options);
    const Layout layout = options.has(option().hostfile) ? lay_out_hostfile(options, wish,
                                                                            [&](const std::string& name) {
                                                                              return Address{{0, find_host(name)}};
                                                                            })
                                                         : lay_out(options, wish, pool(threads));
    std::vector<Host*> hosts;
    hosts.reserve(layout.nodes.size());
    for (const NodeRef& node : layout.nodes) {
      hosts.push_back(hosts_[node.index]);
    }
    auto allocation = std::make_unique<XmlAllocation>(path_, hosts);
    const std::vector<int> on_node = layout.ranks_on_nodes();
    for (std::size_t node = 0; node < hosts.size(); ++node) {
      const double cores =
          std::min<double>(threads, hosts[node]->get_core_count() / static_cast<double>(on_node[node]));
      const FlopsPerSecond speed = cores * hosts[node]->get_speed();
      allocation->processors.push_back({{speed, speed, speed}, {speed, speed, speed}});
    }
    for (const Layout::Spot& spot : layout.ranks) {
      allocation->seats.push_back({spot.node, spot.node});
    }
    allocation->noise = noise_of(options, {});
    return {std::move(allocation), {name(), {}, std::ranges::max(on_node), threads, layout.policy}};
  }

  PlatformSummary summary(const Options& /*options*/) const override {
    PlatformSummary whole{name(), "A SimGrid platform, taken literally", static_cast<int>(hosts_.size())};
    whole.switches = static_cast<int>(std::ranges::count_if(simgrid_engine().get_all_netpoints(),
                                                            [](const auto* point) { return point->is_router(); }));
    whole.fabrics = {fmt::format("{} links, routed by SimGrid", simgrid_engine().get_link_count())};
    std::map<std::pair<int, FlopsPerSecond>, int> kinds;
    for (const Host* host : hosts_) {
      ++kinds[{host->get_core_count(), host->get_speed()}];
    }
    for (const auto& [kind, count] : kinds) {
      const std::string core = format_quantity(kind.second, Dimension::speed);
      whole.classes.push_back(
          {.name = fmt::format("{} x {}", kind.first, core), .count = count, .sockets = 1, .cores = kind.first});
    }
    return whole;
  }

  RouteSummary route(const Options& /*options*/, const std::string& from, const std::string& to) const override {
    std::vector<Host*> hosts = {hosts_[find_host(from)], hosts_[find_host(to)]};
    hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
    const XmlAllocation allocation(path_, hosts);
    return summarize_route(allocation, 0, allocation.nodes - 1, hosts.front()->get_name(), hosts.back()->get_name());
  }

  SimgridExport to_simgrid(const Options& /*options*/) const override {
    throw InputError("{} is already a SimGrid platform; export a built-in machine or a .toml file", path_);
  }

private:
  std::string path_;
  std::vector<Host*> hosts_; // in the natural order of their names
  std::vector<std::string> names_;
  std::map<std::string, std::int32_t> numbers_; // by name, and by that in lower case

  std::string name() const { return std::filesystem::path(path_).filename(); }

  std::int32_t find_host(const std::string& name) const {
    for (const std::string& spelling : {name, boost::to_lower_copy(name), name + ".cpu0"}) { // the last for our exports
      if (const auto found = numbers_.find(spelling); found != numbers_.end()) {
        return found->second;
      }
    }
    throw InputError(unknown_name("host", name, names_));
  }

  NodePool pool(int threads) const {
    return {{{0, static_cast<int>(hosts_.size())}},
            std::max(1, hosts_.front()->get_core_count() / threads),
            path_,
            "ask for fewer, or raise --ranks-per-node"};
  }

  static void refuse_catalog_options(const Options& options) {
    for (const Parameter* parameter : {&option().node_class, &option().partition, &option().gpus}) {
      if (options.has(*parameter)) {
        throw InputError("--{}: a SimGrid platform has only hosts; choose them with --hostfile", parameter->name);
      }
    }
    if (options.choice<Device>(option().device) == Device::gpu) {
      throw InputError("--device gpu: a SimGrid platform has only hosts; choose them with --hostfile");
    }
  }
};

} // namespace

std::unique_ptr<Platform> open_xml_platform(const std::string& path) {
  return std::make_unique<XmlPlatform>(path);
}

} // namespace fabricast
