// A rank in a SimGrid trace is one sequence of actions on one communicator. So the program is run here without a
// clock, and each action is written when it could be done. That order cannot deadlock, however lanes interleave.

#include <algorithm>
#include <deque>
#include <map>

#include "sim/library/selector.hpp"
#include "sim/replay.hpp"
#include "sim/replay/options.hpp"
#include "workloads/traces/writers.hpp"

namespace fabricast::traces {
namespace {

constexpr std::int32_t first_collective_tag = 1'000'000'000;
constexpr Bytes most_count = std::numeric_limits<int>::max();
constexpr int byte_type = 2; // MPI_CHAR
constexpr int wide_type = 27;
constexpr Bytes wide_type_bytes = 32;

/// Groups for what a lane does within collectives, and for its `one_by_one` receives; the program's own are not
/// negative.
constexpr Group step_group = -1;
constexpr Group relay_group = -2;
Group pool_group(Group group) {
  return -3 - group;
}

using Envelope = std::tuple<Rank, Rank, std::int32_t>;

/// The messages with one envelope.
struct Messages {
  std::vector<Bytes> sizes;
  std::int64_t sends = 0, receives = 0; // posted so far
};
using Traffic = std::map<Envelope, Messages>;

class SimgridWriter {
public:
  /// A receive must give its size, which only the sender knows. So a first pass, with no output, fills `traffic`.
  SimgridWriter(const Program& program, const Allocation& allocation, const Options& options, Traffic& traffic,
                TextOutput* output)
      : program_(program),
        traffic_(traffic),
        output_(output),
        library_(library_name(options, allocation.device), allocation),
        selector_(library_, allocation, options.text(algorithm_option)),
        pending_(program.ranks()) {}

  void write() {
    for (auto& [envelope, messages] : traffic_) {
      messages.sends = messages.receives = 0;
    }
    std::vector<Lane> lanes;
    for (Rank rank = 0; rank < program_.ranks(); ++rank) {
      print("{} init\n", rank);
      for (int lane = 0; lane < program_.lanes(); ++lane) {
        lanes.push_back({rank, program_.operations(rank, lane)});
      }
    }
    while (!lanes.empty()) {
      const std::int64_t before = moves_;
      std::ranges::for_each(lanes, [this](Lane& lane) { advance(lane); });
      std::erase_if(lanes, [](const Lane& lane) { return !lane.operations; });
      if (moves_ == before) {
        throw InputError("this workload cannot be put in the single order that a SimGrid trace needs");
      }
    }
    for (Rank rank = 0; rank < program_.ranks(); ++rank) {
      print("{} finalize\n", rank);
    }
  }

private:
  struct Request {
    Envelope envelope;
    const std::int64_t* other_ends = nullptr; // how many have been posted with this envelope
    std::int64_t needed = 0;

    bool can_complete() const { return *other_ends >= needed; }
  };

  struct Lane {
    Rank rank = 0;
    Stream<Operation> operations; // none once it has ended
    const Operation* operation = nullptr;
    Steps steps;
    const Communicator* communicator = nullptr;
    std::vector<Group> awaited;
    std::map<Group, std::deque<Request>> groups;
  };

  template <class... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    if (output_ != nullptr) {
      output_->print(format, std::forward<Values>(values)...);
    }
  }

  void write_post(Rank rank, std::string_view action, Rank peer, std::int32_t tag, Bytes bytes) {
    const bool is_wide = bytes > most_count;
    print("{} {} {} {} {} {}\n", rank, action, peer, tag, is_wide ? bytes / wide_type_bytes : bytes,
          is_wide ? wide_type : byte_type);
    ++pending_[rank];
  }

  void advance(Lane& lane) {
    for (;; ++moves_) {
      for (; !lane.awaited.empty(); lane.awaited.pop_back()) {
        if (!complete(lane, lane.awaited.back())) {
          return;
        }
      }
      if (const Step* step = lane.steps ? lane.steps.next() : nullptr) {
        take(lane, *step);
        continue;
      }
      lane.steps = {};
      lane.operation = lane.operation != nullptr ? lane.operation : lane.operations.next();
      if (lane.operation == nullptr) {
        lane.operations = {};
        ++moves_;
        return;
      }
      if (!std::visit([&](const auto& each) { return perform(lane, each); }, *lane.operation)) {
        return;
      }
      lane.operation = nullptr;
    }
  }

  void write_wait(Rank rank, const Request& request) {
    const auto [from, to, tag] = request.envelope;
    print("{} wait {} {} {}\n", rank, from, to, tag);
    --pending_[rank];
  }

  bool complete(Lane& lane, Group group) {
    std::deque<Request>& requests = lane.groups[group];
    if (!std::ranges::all_of(requests, &Request::can_complete)) {
      return false;
    }
    if (requests.size() > 1 && std::ssize(requests) == pending_[lane.rank]) {
      print("{} waitall\n", lane.rank);
      pending_[lane.rank] = 0;
    } else {
      std::ranges::for_each(requests, [&](const Request& request) { write_wait(lane.rank, request); });
    }
    requests.clear();
    return true;
  }

  void post(Lane& lane, Group group, const Envelope& envelope, std::optional<Bytes> sent_bytes) {
    const auto [from, to, tag] = envelope;
    auto& [sizes, sends, receives] = traffic_[envelope];
    if (!sent_bytes) {
      write_post(to, "irecv", from, tag, receives < std::ssize(sizes) ? sizes[receives] : 0);
      lane.groups[group].push_back({envelope, &sends, ++receives});
      return;
    }
    write_post(from, "isend", to, tag, *sent_bytes);
    if (output_ == nullptr) {
      sizes.push_back(*sent_bytes);
    }
    const Protocol& protocol = library_.protocol;
    const bool is_eager = *sent_bytes <= std::min(protocol.eager_limit_bytes, protocol.local_eager_limit_bytes);
    ++sends;
    lane.groups[group].push_back({envelope, &receives, is_eager ? 0 : sends});
  }

  // Each of these says whether the operation could be done yet.

  bool perform(Lane& lane, const op::Send& send) {
    post(lane, send.group, {lane.rank, send.to, send.tag}, send.bytes * send.repeats);
    return true;
  }

  bool perform(Lane& lane, const op::Receive& receive) {
    post(lane, receive.one_by_one ? pool_group(receive.group) : receive.group, {receive.from, lane.rank, receive.tag},
         {});
    return true;
  }

  bool perform(Lane& lane, const op::Wait& wait) { return complete(lane, wait.group); }

  bool perform(Lane& lane, const op::WaitAny& wait) {
    std::deque<Request>& requests = lane.groups[pool_group(wait.group)];
    const auto found = std::ranges::find_if(requests, &Request::can_complete);
    if (found == requests.end()) {
      return false;
    }
    write_wait(lane.rank, *found);
    requests.erase(found);
    return true;
  }

  bool perform(Lane& lane, const op::Compute& compute) {
    if (compute.kernel.flops > 0) {
      print("{} compute {}\n", lane.rank, compute.kernel.flops);
    }
    return true;
  }

  bool perform(Lane& lane, const op::Delay& delay) {
    print("{} sleep {}\n", lane.rank, delay.duration);
    return true;
  }

  bool perform(Lane& lane, const op::Signal& signal) {
    ++signals_[{lane.rank, signal.channel}];
    return true;
  }

  bool perform(Lane& lane, const op::Await& await) {
    std::int64_t& signals = signals_[{lane.rank, await.channel}];
    const bool has_come = signals > 0;
    signals -= has_come ? 1 : 0;
    return has_come;
  }

  bool perform(Lane& lane, const op::Collective& collective) {
    if (collective.communicator->members.size() > 1 && !write_as_action(lane.rank, collective)) {
      lane.communicator = collective.communicator;
      lane.steps = selector_.expand(collective);
    }
    return true;
  }

  /// Marks, laps and copies have no action.
  template <class Other>
  bool perform(Lane& /*lane*/, const Other& /*operation*/) {
    return true;
  }

  /// SimGrid's own collectives run on the world, block the whole rank, and count in `int`.
  bool write_as_action(Rank rank, const op::Collective& call) {
    const std::vector<Rank>& members = call.communicator->members;
    if (program_.lanes() > 1 || std::ssize(members) != program_.ranks() || !call.algorithm.empty() ||
        call.bytes > most_count / program_.ranks() || members[call.root] != call.root) {
      return false;
    }
    using enum CollectiveKind;
    if (call.kind == barrier) {
      print("{} barrier\n", rank);
    } else if (call.kind == bcast) {
      print("{} bcast {} {} {}\n", rank, call.bytes, call.root, byte_type);
    } else if (call.kind == reduce) {
      print("{} reduce {} 0 {} {}\n", rank, call.bytes, call.root, byte_type);
    } else if (call.kind == allreduce) {
      print("{} allreduce {} 0 {}\n", rank, call.bytes, byte_type);
    } else if (call.kind == allgather || call.kind == alltoall) {
      print("{0} {1} {2} {2} {3} {3}\n", rank, name_of(call.kind), call.bytes, byte_type);
    } else {
      return false;
    }
    return true;
  }

  void take(Lane& lane, const Step& step) {
    const std::vector<Rank>& members = lane.communicator->members;
    const std::int32_t tag = first_collective_tag + lane.communicator->id;
    if (step.from >= 0) {
      post(lane, step_group, {members[step.from], lane.rank, tag}, std::nullopt);
    }
    if (step.to >= 0) {
      post(lane, step.relays ? relay_group : step_group, {lane.rank, members[step.to], tag}, step.bytes);
    }
    // The hops of a pipeline run at once, so none waits for its first chunk.
    if (step.then == Step::Then::wait || step.then == Step::Then::wait_for_relays) {
      lane.awaited.push_back(step.then == Step::Then::wait ? step_group : relay_group);
    }
  }

  const Program& program_;
  Traffic& traffic_;
  TextOutput* output_;
  Library library_;
  Selector selector_;
  std::vector<std::int64_t> pending_;                             // requests, by rank
  std::map<std::pair<Rank, std::int32_t>, std::int64_t> signals_; // not yet taken, by channel
  std::int64_t moves_ = 0;
};

} // namespace

void write_simgrid(const Program& program, const Allocation& allocation, const Options& options, TextOutput& output) {
  Traffic traffic;
  SimgridWriter(program, allocation, options, traffic, nullptr).write();
  SimgridWriter(program, allocation, options, traffic, &output).write();
}

} // namespace fabricast::traces
