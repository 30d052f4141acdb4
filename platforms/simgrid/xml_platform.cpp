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

/// The hosts by their names without the domain, where no other has the same.
std::map<std::string, std::int32_t> short_names(const std::vector<std::string>& names) {
  constexpr std::int32_t several = -1;
  std::map<std::string, std::int32_t> numbers;
  for (std::int32_t number = 0; number < std::ssize(names); ++number) {
    const auto [entry, is_new] = numbers.try_emplace(names[number].substr(0, names[number].find('.')), number);
    entry->second = is_new ? number : several;
  }
  std::erase_if(numbers, [](const auto& entry) { return entry.second == several; });
  return numbers;
}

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
    std::map<std::string, std::int32_t> nodes;
    for (const Host* host : hosts_) {
      const auto number = static_cast<std::int32_t>(names_.size());
      const char* node = host->get_property("node");
      first_in_node_.push_back(node == nullptr ? number : nodes.try_emplace(node, number).first->second);
      numbers_.emplace(host->get_name(), number);
      names_.push_back(host->get_name());
    }
    numbers_.merge(nodes);
    numbers_.merge(short_names(names_));
    for (const auto& [spelling, number] : std::map(numbers_)) {
      numbers_.emplace(boost::to_lower_copy(spelling), number);
    }
  }

  PlacedJob place(const Options& options, const RankWish& wish) const override {
    refuse_catalog_options(options);
    const int threads = threads_of(options);
    const auto find_address = [&](const std::string& name) {
      const std::int32_t host = find_host(name);
      return Address{{0, first_in_node_[host]}, host};
    };
    const Layout layout = options.has(option().hostfile) ? lay_out_hostfile(options, wish, find_address)
                                                         : lay_out(options, wish, pool(threads));
    std::map<std::int32_t, EndpointId> endpoints; // by host
    std::vector<XmlAllocation::Member> members;
    std::vector<int> on_host;
    std::vector<Seat> seats;
    for (const auto& [node, pinned] : layout.ranks) {
      const std::int32_t host = pinned == any_host ? layout.nodes[node].index : pinned;
      const auto [entry, is_new] = endpoints.try_emplace(host, static_cast<EndpointId>(members.size()));
      if (is_new) {
        members.push_back({hosts_[host], node});
        on_host.push_back(0);
      }
      ++on_host[entry->second];
      seats.push_back({entry->second, entry->second});
    }
    auto allocation = std::make_unique<XmlAllocation>(path_, members);
    allocation->seats = std::move(seats);
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Host& host = *members[i].host;
      const FlopsPerSecond speed =
          host.get_speed() * std::min<double>(threads, host.get_core_count() / static_cast<double>(on_host[i]));
      allocation->processors.push_back({{speed, speed, speed}, {speed, speed, speed}});
    }
    allocation->noise = noise_of(options, {});
    return {std::move(allocation), {name(), {}, std::ranges::max(layout.ranks_on_nodes()), threads, layout.policy}};
  }

  std::string drawing(const Options& /*options*/) const override {
    throw InputError("{}: SimGrid XML does not tell switches and nodes apart; draw a machine's .toml file", path_);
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
    const std::int32_t source = find_host(from);
    const std::int32_t target = find_host(to);
    std::vector<XmlAllocation::Member> members = {{hosts_[source], 0}};
    if (target != source) {
      members.push_back({hosts_[target], first_in_node_[source] == first_in_node_[target] ? 0 : 1});
    }
    return summarize_route(XmlAllocation(path_, members), 0, target == source ? 0 : 1, names_[source], names_[target]);
  }

  SimgridExport to_simgrid(const Options& /*options*/) const override {
    throw InputError("{} is already a SimGrid platform; export a built-in machine or a .toml file", path_);
  }

private:
  std::string path_;
  std::vector<Host*> hosts_; // in the natural order of their names
  std::vector<std::string> names_;
  std::map<std::string, std::int32_t> numbers_; // by the name of a host or its node, and by that in lower case
  std::vector<std::int32_t> first_in_node_;     // hosts with the same "node" property count as one node in a hostfile

  std::string name() const { return std::filesystem::path(path_).filename(); }

  std::int32_t find_host(const std::string& name) const {
    for (const std::string& spelling : {name, boost::to_lower_copy(name)}) {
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
