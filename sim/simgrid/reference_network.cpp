#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/core.h>
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/version.h>

#include "sim/network/network.hpp"
#include "sim/simgrid/engine.hpp"

namespace fabricast {
namespace {

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;

/// The job's links in SimGrid, without latencies, which would weight its sharing. A path may be several routes end to
/// end (staging), so the zone has just two hosts, joined by whichever path is being started.
class PathZone final : public routing::NetZoneImpl {
public:
  PathZone(const std::string& name, const NetZoneImpl* root) : NetZoneImpl(name) {
    set_network_model(root->get_network_model());
    set_cpu_pm_model(root->get_cpu_pm_model());
    from_ = add_host(name + "/from", {1.0})->seal();
    to_ = add_host(name + "/to", {1.0})->seal();
  }

  const s4u::Link* new_link(BytesPerSecond bandwidth, s4u::Link::SharingPolicy policy) {
    return add_link(fmt::format("{}/{}", get_name(), links_made_++), {bandwidth})->set_sharing_policy(policy)->seal();
  }

  s4u::CommPtr send(const std::vector<s4u::LinkInRoute>& path, double bytes) {
    path_ = &path;
    return s4u::Comm::sendto_async(from_, to_, std::max<std::uint64_t>(1, std::llround(bytes)));
  }

private:
#if SIMGRID_VERSION_MAJOR < 4
  s4u::Host* add_host(const std::string& name, const std::vector<double>& speeds) {
    return create_host(name, speeds);
  }
  s4u::Link* add_link(const std::string& name, const std::vector<double>& rates) {
    return create_link(name, rates);
  }
#endif

  void get_local_route(const routing::NetPoint* /*src*/, const routing::NetPoint* /*dst*/, routing::Route* into,
                       double* /*latency*/) override {
    into->link_list_ = get_link_list_impl(*path_, false);
  }

  s4u::Host* from_;
  s4u::Host* to_;
  const std::vector<s4u::LinkInRoute>* path_ = nullptr;
  int links_made_ = 0;
};

class ReferenceNetwork final : public Network {
public:
  explicit ReferenceNetwork(std::span<const Link> specs) : specs_(specs), links_(specs.size()) {
    static int zones_made = 0;
    const routing::NetZoneImpl* root = rooted_engine().get_netzone_root()->get_impl();
    zone_ = new PathZone(fmt::format("fabricast-run-{}", zones_made++), root); // the engine refers to it for good
    for (std::size_t id = 0; id < specs.size(); ++id) {
      if (specs[id].bandwidth != unlimited) {
        links_[id].parts.emplace_back(zone_->new_link(specs[id].bandwidth, s4u::Link::SharingPolicy::SHARED));
      }
      if (specs[id].flow_limit < specs[id].bandwidth) {
        links_[id].parts.emplace_back(zone_->new_link(specs[id].flow_limit, s4u::Link::SharingPolicy::FATPIPE));
      }
    }
  }

  void add_path(PathId path, std::span<const LinkId> links) override {
    paths_.resize(std::max<std::size_t>(paths_.size(), path + 1));
    paths_[path].assign(links.begin(), links.end());
  }

  std::span<const LinkId> links_of(PathId path) const override { return paths_[path]; }

  void start(FlowId flow, PathId path, double bytes, Seconds now) override {
    Flow started{flow, path, now};
    std::vector<s4u::LinkInRoute> route;
    for (const LinkId link : paths_[path]) {
      std::ranges::copy(links_[link].parts, std::back_inserter(route));
      started.crowding_before.push_back(links_[link].count_flows(1, now));
    }
    started.comm = zone_->send(route, bytes);
    flows_.emplace(started.comm.get(), std::move(started));
  }

  void run(NetworkClient& client) override {
    client_ = &client;
    origin_ = s4u::Engine::get_clock();
    [[maybe_unused]] static const bool connected = [] { // SimGrid cannot take a callback back
      s4u::Comm::on_completion_cb([](const s4u::Activity& comm) { running->end(comm); });
      return true;
    }();
    running = this;
    arm_timer();
    rooted_engine().run();
  }

private:
  struct LinkState {
    std::vector<s4u::LinkInRoute> parts;
    int flows = 0;
    Seconds counted = 0;
    Seconds crowding = 0; // flows, summed over time

    Seconds count_flows(int added, Seconds now) {
      crowding += flows * (now - counted);
      counted = now;
      flows += added;
      return crowding;
    }
  };

  struct Flow {
    FlowId id;
    PathId path;
    Seconds began;
    std::vector<Seconds> crowding_before;
    s4u::CommPtr comm;
  };

  void arm_timer() {
    const Seconds next = client_->next_timer();
    if (next < armed_) {
      armed_ = next;
      const double date = std::max(origin_ + next, s4u::Engine::get_clock());
      simgrid::kernel::timer::Timer::set(date, [this, next] { fire_timers(next); });
    }
  }

  void fire_timers(Seconds due) {
    finished_.clear();
    armed_ = unlimited;
    while (client_->next_timer() <= due) {
      client_->fire_timer();
    }
    arm_timer();
  }

  void end(const s4u::Activity& comm) {
    const Seconds clock = s4u::Engine::get_clock() - origin_;
    const Flow flow = std::move(flows_.extract(&comm).mapped());
    finished_.push_back(flow.comm);
    const Seconds now = std::max(clock, flow.began);
    client_->flow_ended(flow.id, flow.path, now, leave_links(flow, now));
    arm_timer();
  }

  /// Returns the class of the link on which the flow's equal share was the least on average.
  Cause leave_links(const Flow& flow, Seconds now) {
    std::pair tightest(unlimited, Cause::fabric);
    for (std::size_t hop = 0; const LinkId link : paths_[flow.path]) {
      const Seconds crowding = links_[link].count_flows(-1, now) - flow.crowding_before[hop++];
      const double sharers = now > flow.began ? std::max(1.0, crowding / (now - flow.began)) : 1;
      const auto share = static_cast<float>(std::min(specs_[link].bandwidth / sharers, specs_[link].flow_limit));
      tightest = std::min(tightest, {share, specs_[link].kind}); // rounded, so that equal links tie
    }
    return tightest.second;
  }

  static inline ReferenceNetwork* running = nullptr;

  std::span<const Link> specs_;
  std::vector<LinkState> links_;
  std::vector<std::vector<LinkId>> paths_;
  std::unordered_map<const s4u::Activity*, Flow> flows_;
  std::vector<s4u::CommPtr> finished_; // a transfer must outlive its own callback
  PathZone* zone_;
  NetworkClient* client_ = nullptr;
  Seconds origin_ = 0; // the engine's clock goes on from run to run
  Seconds armed_ = unlimited;
};

} // namespace

std::unique_ptr<Network> make_reference_network(std::span<const Link> links) {
  return std::make_unique<ReferenceNetwork>(links);
}

} // namespace fabricast
