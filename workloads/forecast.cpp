#include "workloads/forecast.hpp"

#include <cmath>
#include <numbers>

#include "sim/library/selector.hpp"
#include "sim/nccl/algorithms.hpp"
#include "sim/replay.hpp"
#include "sim/replay/options.hpp"
#include "workloads/limits.hpp"

namespace fabricast {
namespace {

constexpr Rank fewest_ranks = 128; // a smaller job passes a limit only in ways that its workload foresees
constexpr Rank ranks_for_each_sampled = 1024;
constexpr Rank most_sampled = 16;

struct Load {
  double messages = 0;
  double in_flight = 0; // receives that are posted with no wait between them

  bool is_excessive() const { return messages > most_messages || in_flight > most_messages_in_flight; }
};

/// Adds up the posts of one lane, each of which stands for many.
class Tally {
public:
  Tally(Load& load, double weight, double runs) : load_(load), weight_(weight), runs_(runs) {}

  void send() { load_.messages += weight_ * runs_; }
  void wait() { posted_ = 0; }
  void receive() {
    if (++posted_ > most_posted_) {
      most_posted_ = posted_;
      load_.in_flight += weight_;
    }
  }

private:
  Load& load_;
  double weight_, runs_;
  std::int64_t posted_ = 0, most_posted_ = 0;
};

class Forecaster {
public:
  Forecaster(const Plan& plan, const Allocation& allocation, const Options& options)
      : plan_(plan), allocation_(allocation), options_(options), samples_(plan.samples()) {}

  /// Each call samples other ranks. It stops as soon as a limit is passed.
  Load next() {
    const Rank sampled = std::clamp(plan_.ranks() / ranks_for_each_sampled, 1, most_sampled);
    const double weight = 1.0 * plan_.ranks() / sampled;
    Load load;
    for (Rank done = 0; done < sampled; ++done) {
      place_ = std::fmod(place_ + std::numbers::phi, 1); // spreads evenly, and keeps step with no grid or node
      const auto rank = static_cast<Rank>(place_ * plan_.ranks());
      const Program& program = samples_ ? *samples_->longer : static_cast<const Program&>(plan_);
      for (int lane = 0; lane < program.lanes(); ++lane) {
        Tally tally(load, weight, plan_.loop().value_or(Loop{}).runs);
        add_lane(program.operations(rank, lane), tally, load);
      }
    }
    return load;
  }

private:
  void add_lane(Stream<Operation> operations, Tally& tally, const Load& load) {
    for (const Operation* operation = nullptr; !load.is_excessive() && (operation = operations.next()) != nullptr;) {
      if (std::holds_alternative<op::Send>(*operation)) {
        tally.send();
      } else if (std::holds_alternative<op::Receive>(*operation)) {
        tally.receive();
      } else if (std::holds_alternative<op::Wait>(*operation) || std::holds_alternative<op::WaitAny>(*operation)) {
        tally.wait();
      } else if (const auto* collective = std::get_if<op::Collective>(operation)) {
        add_collective(*collective, tally);
      }
    }
  }

  void add_collective(op::Collective collective, Tally& tally) {
    if (collective.communicator->members.size() < 2) {
      return;
    }
    if (!selector_) {
      library_.emplace(library_name(options_, plan_.stages_on_host() ? Device::cpu : allocation_.device), allocation_);
      selector_.emplace(*library_, allocation_, options_.text(algorithm_option));
    }
    if (library_->is_nccl()) { // its own algorithms need routes; all but the linear one are a few flows for each rank
      const Algorithms own = nccl::algorithms_for(collective.kind);
      collective.connects = false;
      if (collective.algorithm.empty() && !own.empty()) {
        if (find_algorithm(own, "linear") == nullptr) {
          return tally.send();
        }
        collective.algorithm = "linear";
      }
    }
    if (collective.kind == CollectiveKind::alltoall) { // passing over empty blocks takes time too
      collective.bytes = std::max<Bytes>(collective.bytes, 1);
    }
    for (Steps steps = selector_->expand(collective); const Step* step = steps.next();) {
      if (step->to >= 0) {
        tally.send();
      }
      if (step->from >= 0) {
        tally.receive();
      }
      if (step->then != Step::Then::go_on) {
        tally.wait();
      }
    }
  }

  const Plan& plan_;
  const Allocation& allocation_;
  const Options& options_;
  std::optional<Samples> samples_;
  std::optional<Library> library_;
  std::optional<Selector> selector_;
  double place_ = 0; // of the last rank sampled, as a part of all
};

} // namespace

void check_forecast(const Plan& plan, const Allocation& allocation, const Options& options) {
  if (plan.ranks() < fewest_ranks) {
    return;
  }
  Forecaster forecaster(plan, allocation, options);
  // A root is like no other rank, so a second sample must agree.
  if (const Load load = forecaster.next(); load.is_excessive() && forecaster.next().is_excessive()) {
    if (load.messages > most_messages) {
      throw InputError(
          "this job sends too many messages: the limit is {:.2g}; use fewer ranks or iterations, or an --algorithm of "
          "fewer steps",
          most_messages);
    }
    throw InputError(
        "this job has more than {} messages in flight at once; use fewer ranks, or an exchange that goes step by "
        "step, as a collective does with --algorithm pairwise",
        most_messages_in_flight);
  }
}

} // namespace fabricast
