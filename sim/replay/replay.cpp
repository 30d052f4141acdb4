#include "sim/replay.hpp"

#include <algorithm>

#include "sim/errors.hpp"
#include "sim/replay/lane.hpp"
#include "sim/replay/options.hpp"
#include "sim/replay/selector.hpp"
#include "sim/replay/transport.hpp"

namespace fabricast {
namespace {

// A program's groups come after those that collectives and copies use.
constexpr Group own_group = 0;
constexpr Group relay_group = 1;
constexpr Group first_program_group = 2;

/// A lane that has posted this many sends lets the network catch up, which keeps few of them waiting to start.
constexpr int most_sends_ahead = 8;
constexpr std::int64_t flows_between_reports = 1 << 14;

template <class Items>
auto& grown_to(Items& items, std::size_t index) {
  if (index >= items.size()) {
    items.resize(index + 1);
  }
  return items[index];
}

/// Runs the lanes of every rank.
class Replayer final : NetworkClient, Transport::Listener {
public:
  Replayer(const Program& program, const Allocation& allocation, const Options& options,
           const ReplayObservers& observers)
      : program_(program),
        allocation_(allocation),
        observers_(observers),
        lanes_per_rank_(program.lanes()),
        jitter_(allocation.noise.jitter),
        library_(library_name(options, allocation.device), allocation),
        selector_(library_, options.text(algorithm_option)),
        network_(options.choice<Solver>(solver_option) == Solver::fast
                     ? make_fast_network(allocation.links, *options.number(tolerance_option))
                     : make_reference_network(allocation.links)),
        transport_(allocation, library_.protocol, *network_, ledgers_, *this),
        lanes_(static_cast<std::size_t>(program.ranks()) * lanes_per_rank_),
        channels_(program.ranks()) {
    open_lanes(*options.integer(seed_parameter()));
  }

  Outcome run() {
    network_->run(*this);
    refuse_deadlock();
    return sum_up();
  }

private:
  struct Queued {
    Arrival arrival;
    std::int32_t next = none;
  };

  struct Channel {
    Chain signals;
    LaneId waiter = none;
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
        lane.groups.resize(own_group + 1);
        lane.ledger = ledgers_.open();
        lane.clock = ledgers_.edit(lane.ledger)[Cause::skew] = start;
        wakings_.push({start, id_of(lane)});
      }
    }
  }

  LaneId id_of(const Lane& lane) const { return static_cast<LaneId>(&lane - lanes_.data()); }

  // The network's side

  Seconds next_waking() const { return wakings_.empty() ? unlimited : wakings_.top().key; }
  Seconds next_timer() const override { return std::min(next_waking(), transport_.next_start()); }

  void fire_timer() override {
    if (transport_.next_start() <= next_waking()) {
      transport_.start_next();
      return;
    }
    transport_.now = std::max(transport_.now, wakings_.top().key);
    ready_.push_back(wakings_.top().id);
    wakings_.erase(0);
    run_ready_lanes();
  }

  void flow_ended(FlowId flow, Seconds now, Cause limit) override {
    transport_.now = now;
    transport_.flow_ended(flow, now, limit);
    run_ready_lanes();
    if (++flows_ended_ % flows_between_reports == 0 && observers_.progress) {
      const auto length = static_cast<double>(program_.length_hint());
      observers_.progress(now, length > 0 ? std::min(1.0, static_cast<double>(first_lane_operations_) / length) : 0);
    }
  }

  void run_ready_lanes() {
    while (!ready_.empty()) {
      Lane& lane = lanes_[ready_.back()];
      ready_.pop_back();
      lane.sends_ahead = 0;
      advance(lane);
    }
  }

  void advance(Lane& lane) {
    while (lane.blocked == Lane::Blocked::no) {
      if (lane.sends_ahead >= most_sends_ahead && lane.clock > transport_.now) {
        wakings_.push({lane.clock, id_of(lane)});
        return;
      }
      if (lane.steps) {
        if (const Step* step = lane.steps.next()) {
          take(lane, *step);
          continue;
        }
        lane.steps = {};
      }
      const Operation* operation = lane.operations.next();
      if (operation == nullptr) {
        lane.blocked = Lane::Blocked::for_good;
        lane.operations = {};
        return;
      }
      first_lane_operations_ += &lane == lanes_.data() ? 1 : 0;
      std::visit([&](const auto& each) { perform(lane, each); }, *operation);
    }
  }

  // Operations

  void perform(Lane& lane, const op::Send& send) {
    post_send(lane, send.to, send.tag, first_program_group + send.group,
              transport_.plan(lane.rank, send.to, send.bytes));
  }

  void perform(Lane& lane, const op::Receive& receive) {
    post_receive(lane, receive.from, receive.tag,
                 {id_of(lane), static_cast<Group>(first_program_group + receive.group), receive.one_by_one});
  }

  void perform(Lane& lane, const op::Wait& wait) { wait_for_group(lane, first_program_group + wait.group); }
  void perform(Lane& lane, const op::WaitAny& wait) { wait_for_queue(lane, first_program_group + wait.group); }
  void perform(Lane& lane, const op::Mark& /*mark*/) { mark_time_ = std::max(mark_time_, lane.clock); }
  void perform(Lane& lane, const op::Delay& delay) { work(lane, delay.duration, Cause::compute); }

  void perform(Lane& lane, const op::Compute& compute) {
    work(lane, allocation_.processor_of(lane.rank).time_of(compute.kernel), compute.cause);
  }

  void perform(Lane& lane, const op::Copy& copy) {
    ++lane.groups[own_group].pending;
    transport_.copy({lane.rank, lane.rank, 0, {id_of(lane), own_group}, lane.clock, lane.ledger}, copy.bytes, copy.to);
    lane.copying = true;
    wait_for_group(lane, own_group);
  }

  void perform(Lane& lane, const op::Signal& signal) {
    const Arrival arrival{.time = lane.clock,
                          .ledger = ledgers_.share(lane.ledger),
                          .under_way = static_cast<float>(lane.network_streak)};
    Channel& channel = grown_to(channels_[lane.rank], signal.channel);
    if (channel.waiter == none) {
      channel.signals.push(queued_, queued_.add({arrival}));
    } else {
      resume(lanes_[std::exchange(channel.waiter, none)], arrival, 0);
    }
  }

  void perform(Lane& lane, const op::Await& await) {
    Channel& channel = grown_to(channels_[lane.rank], await.channel);
    if (!take_queued(lane, channel.signals)) {
      channel.waiter = id_of(lane);
      lane.blocked = Lane::Blocked::on_queue;
      lane.awaited = none;
    }
  }

  void perform(Lane& lane, const op::Collective& collective) {
    if (collective.communicator->members.size() > 1) {
      spend_overhead(lane, jittered(lane, library_.protocol.call_overhead));
      lane.communicator = collective.communicator;
      lane.steps = selector_.expand(collective);
    }
  }

  void take(Lane& lane, const Step& step) {
    if (step.reduced_bytes > 0 && !library_.fuses_reductions) {
      constexpr double passes = 3; // two operands read, one written
      perform(lane, op::Compute{{.memory_bytes = passes * static_cast<double>(step.reduced_bytes)}});
    }
    const std::vector<Rank>& members = lane.communicator->members;
    const std::int32_t tag = -1 - lane.communicator->id;
    if (step.from >= 0) {
      post_receive(lane, members[step.from], tag,
                   {id_of(lane), own_group, false, step.then == Step::Then::wait_for_head});
    }
    if (step.to >= 0) {
      const Rank to = members[step.to];
      const MessageId message = post_send(lane, to, tag, step.relays ? relay_group : own_group,
                                          transport_.plan(lane.rank, to, step.bytes, step.chunk_bytes, step.relays));
      if (step.relays) {
        lane.relayed.push_back(message);
      }
    }
    switch (step.then) {
      case Step::Then::go_on:
        return;
      case Step::Then::wait:
        return wait_for_group(lane, own_group);
      case Step::Then::wait_for_head:
        return wait_for_queue(lane, own_group);
      case Step::Then::wait_for_relays:
        for (const MessageId message : lane.relayed) {
          transport_.release(message, lane.clock, lane.ledger);
        }
        lane.relayed.clear();
        return wait_for_group(lane, relay_group);
    }
  }

  MessageId post_send(Lane& lane, Rank to, std::int32_t tag, int group, const Transport::Shipping& shipping) {
    spend_overhead(lane, jittered(lane, library_.protocol.send_overhead + shipping.copy_time));
    ++lane.sends_ahead;
    if (!shipping.eager) {
      ++grown_to(lane.groups, group).pending;
    }
    return transport_.send({lane.rank, to, tag, {id_of(lane), static_cast<Group>(group)}, lane.clock, lane.ledger},
                           shipping);
  }

  void post_receive(Lane& lane, Rank from, std::int32_t tag, const Mailbox& mailbox) {
    if (!mailbox.one_by_one) {
      ++grown_to(lane.groups, mailbox.group).pending;
    }
    transport_.receive({from, lane.rank, tag, mailbox, lane.clock, lane.ledger});
  }

  // A lane's time

  Seconds jittered(Lane& lane, Seconds time) const { return time * (1 + jitter_ * (2 * lane.dice.uniform() - 1)); }

  static void spend_overhead(Lane& lane, Seconds time) {
    lane.clock += time;
    lane.phases.network += time;
    lane.network_streak += time;
  }

  void work(Lane& lane, Seconds nominal, Cause cause) {
    const Seconds time = jittered(lane, nominal);
    lane.clock += time;
    lane.network_streak = 0;
    ledgers_.edit(lane.ledger)[cause] += time;
    (cause == Cause::packing ? lane.phases.packing : lane.phases.compute) += time;
  }

  /// Ends a wait, and takes over the arrival's ledger. `overhead` is the CPU time for all that was waited for; that
  /// of earlier arrivals hides in the wait for the last.
  void absorb(Lane& lane, Arrival arrival, Seconds overhead) {
    const double noise = jittered(lane, 1);
    spend_overhead(lane, noise * (overhead - arrival.overhead));
    if (arrival.time > lane.clock) {
      const Seconds blocked = arrival.time - lane.clock;
      const Seconds under_way = std::min<Seconds>(blocked, arrival.under_way);
      (lane.copying ? lane.phases.copies : lane.phases.network) += under_way;
      lane.network_streak = under_way + (under_way < blocked ? 0 : lane.network_streak);
      lane.clock = arrival.time;
      std::swap(lane.ledger, arrival.ledger);
      ledgers_.drop(arrival.ledger);
      CauseTimes& times = ledgers_.edit(lane.ledger);
      times[Cause::latency] += arrival.latency;
      times[arrival.limit] += arrival.transfer;
    } else if (arrival.ledger != none) {
      ledgers_.drop(arrival.ledger);
    }
    lane.copying = false;
    spend_overhead(lane, noise * arrival.overhead);
  }

  // Waiting

  void wait_for_group(Lane& lane, int group) {
    Requests& requests = grown_to(lane.groups, group);
    if (requests.pending == 0) {
      absorb(lane, requests.latest, requests.overhead);
      requests = {};
    } else {
      lane.blocked = Lane::Blocked::on_group;
      lane.awaited = group;
    }
  }

  void wait_for_queue(Lane& lane, int group) {
    if (!take_queued(lane, grown_to(lane.queues, group))) {
      lane.blocked = Lane::Blocked::on_queue;
      lane.awaited = group;
    }
  }

  bool take_queued(Lane& lane, Chain& queue) {
    if (queue.empty()) {
      return false;
    }
    const std::int32_t id = queue.pop(queued_);
    absorb(lane, queued_[id].arrival, queued_[id].arrival.overhead);
    queued_.remove(id);
    return true;
  }

  void resume(Lane& lane, const Arrival& arrival, Seconds overhead) {
    absorb(lane, arrival, overhead);
    lane.blocked = Lane::Blocked::no;
    ready_.push_back(id_of(lane));
  }

  void end_request(const Mailbox& mailbox, const Arrival& arrival) {
    Lane& lane = lanes_[mailbox.lane];
    Requests& requests = lane.groups[mailbox.group];
    requests.overhead += arrival.overhead;
    if (arrival.time + arrival.overhead > requests.latest.time + requests.latest.overhead) {
      ledgers_.share(arrival.ledger);
      if (requests.latest.ledger != none) {
        ledgers_.drop(requests.latest.ledger);
      }
      requests.latest = arrival;
    }
    if (--requests.pending == 0 && lane.blocked == Lane::Blocked::on_group && lane.awaited == mailbox.group) {
      resume(lane, requests.latest, requests.overhead);
      requests = {};
    }
  }

  void enqueue(const Mailbox& mailbox, const Arrival& arrival) {
    Lane& lane = lanes_[mailbox.lane];
    ledgers_.share(arrival.ledger);
    if (lane.blocked == Lane::Blocked::on_queue && lane.awaited == mailbox.group) {
      resume(lane, arrival, arrival.overhead);
    } else {
      grown_to(lane.queues, mailbox.group).push(queued_, queued_.add({arrival}));
    }
  }

  void sent(const Mailbox& mailbox, const Arrival& arrival) override { end_request(mailbox, arrival); }
  void head_received(const Mailbox& mailbox, const Arrival& arrival) override { enqueue(mailbox, arrival); }

  void received(const Mailbox& mailbox, const Arrival& message, Seconds copy_time) override {
    Arrival arrival = message;
    arrival.overhead = static_cast<float>(library_.protocol.receive_overhead + copy_time);
    mailbox.one_by_one ? enqueue(mailbox, arrival) : end_request(mailbox, arrival);
  }

  // The end

  void refuse_deadlock() const {
    const auto stuck =
        std::ranges::find_if(lanes_, [](const Lane& lane) { return lane.blocked != Lane::Blocked::for_good; });
    const std::string unmatched = transport_.describe_unmatched();
    if (stuck != lanes_.end()) {
      throw InputError("deadlock: rank {} cannot go on; {}", stuck->rank,
                       unmatched.empty() ? "it waits for something that it never started" : unmatched);
    }
    if (!unmatched.empty()) {
      throw InputError("unmatched message: {}", unmatched);
    }
  }

  Outcome sum_up() const {
    const Lane& last = *std::ranges::max_element(lanes_, {}, &Lane::clock);
    Outcome outcome{.time = last.clock, .mark_time = mark_time_, .solves = network_->solves()};
    outcome.critical_path = ledgers_.close(last.ledger, last.clock);
    PhaseTimes& mean = outcome.phases;
    for (const auto phase : {&PhaseTimes::compute, &PhaseTimes::packing, &PhaseTimes::copies, &PhaseTimes::network}) {
      for (std::size_t id = 0; id < lanes_.size(); id += lanes_per_rank_) {
        mean.*phase += lanes_[id].phases.*phase;
      }
      mean.*phase /= program_.ranks();
    }
    mean.waiting = std::max(0.0, outcome.time - mean.compute - mean.packing - mean.copies - mean.network);
    transport_.report(outcome, observers_.busiest_links);
    outcome.algorithms = selector_.used();
    outcome.assumptions = library_.assumptions;
    return outcome;
  }

  const Program& program_;
  const Allocation& allocation_;
  const ReplayObservers& observers_;
  int lanes_per_rank_;
  double jitter_;
  Library library_;
  Selector selector_;
  std::unique_ptr<Network> network_;
  Ledgers ledgers_;
  Transport transport_;
  std::vector<Lane> lanes_;
  std::vector<std::vector<Channel>> channels_; // by rank
  Pool<Queued> queued_;
  Heap<> wakings_;
  std::vector<LaneId> ready_;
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
