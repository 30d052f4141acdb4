#include "sim/replay.hpp"

#include <algorithm>

#include "sim/library/selector.hpp"
#include "sim/replay/lane.hpp"
#include "sim/replay/meetings.hpp"
#include "sim/replay/options.hpp"
#include "sim/replay/poster.hpp"
#include "sim/replay/summary.hpp"
#include "sim/replay/tracer.hpp"

namespace fabricast {
namespace {

/// A lane that posts a burst of requests stops after the first few, and then now and again, to let the network catch
/// up. That keeps few flows waiting to start.
constexpr int few_posts = 4;
constexpr int many_posts = 64;
constexpr std::int64_t flows_between_reports = 1 << 14;

/// What a lane's or a rank's inbox is for, apart from the one that collectives and copies use.
enum class Use : std::uint8_t { group, one_by_one, heads, relays, channel };

/// Runs the lanes of every rank.
class Replayer final : NetworkClient {
public:
  Replayer(const Program& program, const Allocation& allocation, const Options& options,
           const ReplayObservers& observers)
      : program_(program),
        allocation_(allocation),
        observers_(observers),
        lanes_per_rank_(program.lanes()),
        in_time_order_(program.runs_in_time_order()),
        jitter_(allocation.noise.jitter),
        library_(library_name(options, allocation.device), allocation),
        selector_(library_, allocation, options.text(algorithm_option)),
        network_(make_network(options, allocation.links, program.ranks())),
        inboxes_(ledgers_),
        meetings_(ledgers_, inboxes_),
        transport_(allocation, library_.protocol, *network_, ledgers_, inboxes_),
        poster_(allocation, library_, transport_, ledgers_, inboxes_),
        lanes_(static_cast<std::size_t>(program.ranks()) * lanes_per_rank_),
        extras_(lanes_.size()) {
    if (program.has_wildcards()) {
      transport_.allow_wildcards();
    }
    open_lanes(*options.integer(seed_parameter()));
    if (Watcher* watcher = observers.watcher_for ? observers.watcher_for(program, allocation, options) : nullptr) {
      tracer_ = std::make_unique<Tracer>(*watcher, lanes_, lanes_per_rank_, ledgers_);
    }
  }

  Outcome run() {
    network_->run(*this);
    refuse_unfinished(program_, lanes_, transport_.unmatched());
    Outcome outcome = sum_up(lanes_, lanes_per_rank_, ledgers_);
    transport_.report(outcome, observers_.busiest_links);
    outcome.mark_time = mark_time_;
    outcome.solves = network_->solves();
    outcome.algorithms = selector_.used();
    outcome.assumptions = library_.assumptions;
    if (host_computes_) {
      std::ranges::copy(allocation_.host_assumptions, std::back_inserter(outcome.assumptions));
    }
    if (tracer_) {
      Outcome with_all_links = outcome;
      transport_.report(with_all_links, allocation_.links.size());
      tracer_->finish(with_all_links);
    }
    return outcome;
  }

private:
  /// What few lanes need.
  struct Extras {
    std::vector<InboxId> inboxes; // by number and Use, opened on demand
    std::vector<PartsId> relayed; // sends that await their release
    Seconds called_at = 0;        // when its last collective began
  };

  void open_lanes(std::uint64_t seed) {
    Dice seeds(seed);
    for (Rank rank = 0; rank < program_.ranks(); ++rank) {
      const Seconds start = allocation_.noise.skew * seeds.uniform();
      for (int index = 0; index < lanes_per_rank_; ++index) {
        Lane& lane = lanes_[rank * lanes_per_rank_ + index];
        lane.rank = rank;
        lane.dice = Dice(seeds.next());
        lane.operations = program_.operations(rank, index);
        inboxes_.open(false); // its own, numbered like the lane
        lane.ledger = ledgers_.open();
        lane.clock = ledgers_.edit(lane.ledger)[Cause::skew] = start;
        wakings_.push({start, id_of(lane)});
      }
    }
  }

  LaneId id_of(const Lane& lane) const { return static_cast<LaneId>(&lane - lanes_.data()); }

  InboxId inbox_of(LaneId lane, Use use, std::size_t number = 0) {
    std::vector<InboxId>& inboxes = extras_[lane].inboxes;
    const std::size_t slot = number * (static_cast<std::size_t>(Use::channel) + 1) + static_cast<std::size_t>(use);
    if (slot >= inboxes.size()) {
      inboxes.resize(slot + 1, none);
    }
    if (inboxes[slot] == none) {
      inboxes[slot] = inboxes_.open(use != Use::group && use != Use::relays);
    }
    return inboxes[slot];
  }

  // The network's side

  Seconds next_timer() const override {
    return std::min({wakings_.least(), transport_.next_start(), transport_.next_delivery()});
  }

  void fire_timer() override {
    const Seconds due = next_timer();
    transport_.now = std::max(transport_.now, due);
    if (transport_.next_start() == due) {
      return transport_.start_next();
    }
    if (transport_.next_delivery() == due) {
      transport_.deliver_ended();
    } else {
      inboxes_.woken.push_back(wakings_.top().id);
      wakings_.erase(0);
    }
    run_woken_lanes();
  }

  void flow_ended(FlowId flow, PathId path, Seconds now, Cause limit) override {
    transport_.now = now;
    transport_.flow_ended(flow, path, limit);
    if (++flows_ended_ % flows_between_reports == 0 && observers_.progress) {
      const auto length = static_cast<double>(program_.length_hint());
      observers_.progress(now, length > 0 ? std::min(1.0, static_cast<double>(first_lane_operations_) / length) : 0);
    }
  }

  void run_woken_lanes() {
    while (!inboxes_.woken.empty()) {
      running_.clear();
      std::swap(running_, inboxes_.woken);
      for (const LaneId id : running_) {
        prefetch(lanes_[id]);
        prefetch(extras_[id].inboxes);
      }
      for (const LaneId id : running_) {
        const Lane& lane = lanes_[id];
        prefetch_at<5 * cache_line_bytes>(lane.steps ? lane.steps.frame() : lane.operations.frame());
        prefetch_at(extras_[id].inboxes.data());
        ledgers_.expect(lane.ledger);
      }
      for (const LaneId id : running_) {
        advance(lanes_[id]);
      }
      transport_.match_posts();
    }
  }

  void advance(Lane& lane) {
    lane.posts_left = lane.awaited != none ? few_posts : many_posts;
    if (lane.awaited != none) {
      absorb(lane, std::exchange(lane.awaited, none));
    }
    while (lane.awaited == none) {
      if ((lane.posts_left <= 0 || in_time_order_) && lane.clock > transport_.now) {
        return wakings_.push({lane.clock, id_of(lane)});
      }
      if (lane.steps) {
        if (const Step* step = lane.steps.next()) {
          take(lane, *step);
          continue;
        }
        lane.steps = {};
        if (tracer_) [[unlikely]] {
          tracer_->now_in(lane, std::nullopt);
        }
      }
      const Operation* operation = lane.operations.next();
      if (operation == nullptr) {
        lane.operations = {};
        return;
      }
      first_lane_operations_ += &lane == lanes_.data() ? 1 : 0;
      std::visit([&](const auto& each) { perform(lane, each); }, *operation);
    }
  }

  // Operations

  void perform(Lane& lane, const op::Send& send) {
    post_send(lane,
              {.envelope = {lane.rank, send.to, send.tag},
               .inbox = inbox_of(id_of(lane), Use::group, send.group),
               .bytes = send.bytes,
               .repeats = send.repeats},
              send.synchronous);
  }

  void perform(Lane& lane, const op::Receive& receive) {
    const InboxId inbox = inbox_of(id_of(lane), receive.one_by_one ? Use::one_by_one : Use::group, receive.group);
    poster_.receive(lane,
                    {.envelope = {receive.from, lane.rank, receive.tag}, .inbox = inbox, .tag_mask = receive.tag_mask});
  }

  void perform(Lane& lane, const op::Wait& wait) { wait_at(lane, inbox_of(id_of(lane), Use::group, wait.group)); }
  void perform(Lane& lane, const op::WaitAny& wait) {
    wait_at(lane, inbox_of(id_of(lane), Use::one_by_one, wait.group));
  }
  void perform(Lane& lane, const op::Mark& /*mark*/) { mark_time_ = std::max(mark_time_, lane.clock); }

  void perform(Lane& lane, const op::Lap& lap) {
    if (observers_.lap) {
      observers_.lap(lane.rank, lap.label, lane.clock);
    }
  }

  void perform(Lane& lane, const op::Delay& delay) {
    const Seconds duration = delay.duration * lane.noise(jitter_);
    if (delay.core >= 0) {
      Seconds& free_at = cores_free_at_[{lane.rank, delay.core}];
      const Seconds queued = std::max(0.0, free_at - lane.clock);
      if (tracer_) [[unlikely]] {
        tracer_->queues(lane, queued);
      }
      ledgers_.edit(lane.ledger)[Cause::compute] += queued;
      lane.clock += queued;
      free_at = lane.clock + duration;
    }
    work(lane, duration, Cause::compute);
  }

  void perform(Lane& lane, const op::Compute& compute) {
    lane.posts_left = std::min(lane.posts_left, few_posts);
    const Processor& processor = allocation_.processor_of(lane.rank);
    host_computes_ |= compute.kernel.on_host;
    work(lane, processor.time_of(compute.kernel, compute.cause) * lane.noise(jitter_), compute.cause);
  }

  void perform(Lane& lane, const op::Copy& copy) {
    inboxes_.await(id_of(lane));
    transport_.copy({{lane.rank, lane.rank}, id_of(lane), lane.clock, copy.bytes, ledgers_.share(lane.ledger)},
                    copy.to);
    wait_at(lane, id_of(lane));
  }

  void perform(Lane& lane, const op::Signal& signal) {
    Arrival arrival = lane.moment();
    if (signal.shares_core) {
      const Seconds busy_since = std::min(lane.sending_since, lane.clock - lane.network_streak);
      arrival.overhead = static_cast<float>(lane.clock - std::max(busy_since, extras_[id_of(lane)].called_at));
      arrival.overhead_is_past = true;
    }
    inboxes_.deliver(inbox_of(lane.rank * lanes_per_rank_, Use::channel, signal.channel), arrival);
  }

  void perform(Lane& lane, const op::Await& await) {
    wait_at(lane, inbox_of(lane.rank * lanes_per_rank_, Use::channel, await.channel));
  }

  void perform(Lane& lane, const op::Collective& collective) {
    if (collective.communicator->members.size() > 1) {
      if (tracer_) [[unlikely]] {
        tracer_->now_in(lane, collective.kind);
      }
      extras_[id_of(lane)].called_at = lane.clock;
      lane.sending_since = unlimited;
      lane.spend_overhead(library_.protocol.call_overhead * lane.noise(jitter_));
      lane.communicator = collective.communicator;
      lane.steps = selector_.expand(collective);
    }
  }

  void take(Lane& lane, const Step& step) {
    const LaneId id = id_of(lane);
    if (step.reduced_bytes > 0 && !library_.fuses_reductions) {
      constexpr double passes = 3; // two operands read, one written
      perform(lane, op::Compute{{.memory_bytes = passes * static_cast<double>(step.reduced_bytes)}});
    }
    if (step.packed_blocks > 0) {
      const Seconds copies = 2 * static_cast<double>(step.bytes) / library_.protocol.eager_copy_rate;
      lane.spend_overhead((step.packed_blocks * library_.protocol.block_overhead + copies) * lane.noise(jitter_));
    }
    if (step.latency > 0) {
      lane.spend_latency(step.latency, ledgers_);
    }
    const std::vector<Rank>& members = lane.communicator->members;
    const std::int32_t tag = -1 - lane.communicator->id;
    if (step.from >= 0) {
      const InboxId head_inbox = step.then == Step::Then::wait_for_head ? inbox_of(id, Use::heads) : none;
      poster_.receive(lane, {.envelope = {members[step.from], lane.rank, tag}, .inbox = id, .head_inbox = head_inbox});
    }
    if (step.to >= 0) {
      const PartsId pipeline = step.chunk_bytes > 0 ? transport_.open_pipeline(step.chunk_bytes, step.relays) : none;
      if (step.relays) {
        extras_[id].relayed.push_back(pipeline);
      }
      post_send(lane, {.envelope = {lane.rank, members[step.to], tag},
                       .inbox = step.relays ? inbox_of(id, Use::relays) : (step.is_awaited ? id : none),
                       .bytes = step.bytes,
                       .pipeline = pipeline,
                       .efficiency = step.efficiency,
                       .is_eager = step.is_buffered});
    }
    switch (step.then) {
      case Step::Then::go_on:
        return;
      case Step::Then::wait:
        return wait_at(lane, id);
      case Step::Then::meet:
        meetings_.attend(*lane.communicator, id, lane.moment());
        return wait_at(lane, id);
      case Step::Then::wait_for_head:
        return wait_at(lane, inbox_of(id, Use::heads));
      case Step::Then::wait_for_relays:
        for (const PartsId pipeline : extras_[id].relayed) {
          transport_.release(pipeline, lane.clock, lane.ledger);
        }
        extras_[id].relayed.clear();
        return wait_at(lane, inbox_of(id, Use::relays));
    }
  }

  void post_send(Lane& lane, Post&& send, bool synchronous = false) {
    if (observers_.message) {
      observers_.message(send.envelope.from, send.envelope.to, send.bytes, send.repeats);
    }
    if (tracer_) [[unlikely]] {
      tracer_->watcher.message(send.envelope.from, send.envelope.to, send.bytes, send.repeats);
    }
    poster_.send(lane, send, synchronous);
  }

  void wait_at(Lane& lane, InboxId inbox) {
    if (inboxes_.wait(inbox, id_of(lane))) {
      absorb(lane, inbox);
    } else {
      lane.awaited = inbox;
    }
  }

  void absorb(Lane& lane, InboxId inbox) {
    if (tracer_) [[unlikely]] {
      return tracer_->absorb(lane, inboxes_.collect(inbox), jitter_);
    }
    lane.absorb(inboxes_.collect(inbox), jitter_, ledgers_);
  }

  void work(Lane& lane, Seconds duration, Cause cause) {
    const Seconds start = lane.clock;
    lane.work(duration, cause, ledgers_);
    if (tracer_) [[unlikely]] {
      tracer_->worked(lane, start, cause);
    }
  }

  const Program& program_;
  const Allocation& allocation_;
  const ReplayObservers& observers_;
  int lanes_per_rank_;
  bool in_time_order_;
  bool host_computes_ = false; // beside a GPU
  double jitter_;
  std::unique_ptr<Tracer> tracer_; // of a watched replay
  Library library_;
  Selector selector_;
  std::unique_ptr<Network> network_;
  Ledgers ledgers_;
  Inboxes inboxes_;
  Meetings meetings_;
  Transport transport_;
  Poster poster_;
  std::vector<Lane> lanes_;
  std::vector<Extras> extras_; // by lane
  std::map<std::pair<Rank, std::int32_t>, Seconds> cores_free_at_;
  Heap wakings_;
  std::vector<LaneId> running_;
  Seconds mark_time_ = 0;
  std::int64_t flows_ended_ = 0;
  std::int64_t first_lane_operations_ = 0;
};

} // namespace

Outcome replay(const Program& program, const Allocation& allocation, const Options& options,
               const ReplayObservers& observers) {
  return Replayer(program, allocation, options, observers).run();
}

} // namespace fabricast
