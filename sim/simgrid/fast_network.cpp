#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>

#include "sim/network/fair_share.hpp"
#include "sim/simgrid/engine.hpp"

namespace fabricast {
namespace {

class FastNetwork final : public Network {
public:
  FastNetwork(std::span<const Link> links, Tolerance tolerance) : sharing_(links, tolerance) {}

  void add_path(PathId path, std::span<const LinkId> links) override { sharing_.add_path(path, links, now_); }
  void expect_route(std::span<const LinkId> links) const override { sharing_.expect_route(links); }
  std::span<const LinkId> links_of(PathId path) const override { return sharing_.links_of(path); }
  void start(FlowId flow, PathId path, double bytes, Seconds now) override { sharing_.start(flow, path, bytes, now); }
  bool admits_early(PathId path, double bytes, Seconds lead) const override {
    return sharing_.admits_early(path, bytes, lead);
  }
  void expect(PathId path, Lead lead) const override { sharing_.expect(path, lead); }
  std::int64_t solves() const override { return sharing_.solves(); }
  void run(NetworkClient& client) override;

  /// Takes a batch of events, and returns the time that they span; -1, as SimGrid has it, if there were none.
  Seconds advance() {
    // A step of the engine costs more than one of our events, and no other model has anything to put between them.
    constexpr int events_per_step = 4096;
    const Seconds before = now_;
    for (int event = 0; event < events_per_step; ++event) {
      const Seconds timer = client_->next_timer();
      const Seconds next = std::min(timer, sharing_.next_event());
      if (next == unlimited) {
        return event == 0 ? -1 : now_ - before;
      }
      now_ = next;
      if (timer == next) {
        client_->fire_timer();
        continue;
      }
      for (const auto [flow, path, limit] : sharing_.step()) {
        client_->flow_ended(flow, path, now_, limit);
      }
    }
    return now_ - before;
  }

private:
  FairShare sharing_;
  NetworkClient* client_ = nullptr;
  Seconds now_ = 0;
};

/// The engine keeps a model for good, so one serves every run of the process in turn.
class PlugIn final : public simgrid::kernel::resource::Model {
public:
  PlugIn() : Model("Fabricast") {}

  double next_occurring_event(double /*now*/) override { return running != nullptr ? running->advance() : -1; }
  void update_actions_state(double /*now*/, double /*delta*/) override {}

  FastNetwork* running = nullptr;
};

void FastNetwork::run(NetworkClient& client) {
  static const std::shared_ptr<PlugIn> plug_in = [] {
    auto model = std::make_shared<PlugIn>();
    simgrid_engine().add_model(model);
    return model;
  }();
  client_ = &client;
  plug_in->running = this;
  const std::unique_ptr<PlugIn, void (*)(PlugIn*)> detach(plug_in.get(),
                                                          [](PlugIn* model) { model->running = nullptr; });
  rooted_engine().run();
}

} // namespace

std::unique_ptr<Network> make_fast_network(std::span<const Link> links, Tolerance tolerance) {
  return std::make_unique<FastNetwork>(links, tolerance);
}

} // namespace fabricast
