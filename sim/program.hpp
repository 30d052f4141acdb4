#pragma once

#include <algorithm>
#include <span>
#include <variant>
#include <vector>

#include "sim/allocation.hpp"
#include "sim/stream.hpp"

namespace fabricast {

/// Requests that are waited for together. Each lane has its own groups, numbered from 0.
using Group = std::int32_t;

/// Posted and not yet delivered; each takes about 100 bytes.
inline constexpr std::int64_t most_messages_in_flight = std::int64_t{1} << 26;

inline constexpr Rank any_rank = -1;

struct Communicator {
  std::int32_t id = 0;       // differs between any two communicators that share two ranks
  std::vector<Rank> members; // by position
};

enum class CollectiveKind : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  scan,
  gather,
  gatherv,
  scatter,
  scatterv,
  reduce_scatter,
  allgather,
  allgatherv,
  alltoall,
  alltoallv
};

/// Bytes for each member of a communicator, as MPI gives them: counts of a unit.
struct Blocks {
  std::span<const std::int64_t> counts;
  Bytes unit = 1;
  const std::int32_t* positions = nullptr; // if set, the member of each count, ascending; the others have nothing

  Bytes operator[](std::size_t position) const {
    if (positions == nullptr) {
      return counts[position] * unit;
    }
    const std::span listed(positions, counts.size());
    const auto found = std::ranges::lower_bound(listed, static_cast<std::int32_t>(position));
    return found != listed.end() && std::cmp_equal(*found, position) ? counts[found - listed.begin()] * unit : 0;
  }
};

namespace op {

struct Compute {
  Kernel kernel;
  Cause cause = Cause::compute; // or packing
};

/// Compute of a known duration.
struct Delay {
  Seconds duration = 0;
  std::int32_t core = -1; // from 0: lanes of the rank that name the same core take turns; see `runs_in_time_order`
};

/// Between the rank's GPU and its host memory, over the links between them. The lane waits for it.
struct Copy {
  Bytes bytes = 0;
  Device to = Device::cpu;
};

/// Starts a send. Messages between two ranks with one tag match in order.
struct Send {
  Rank to = 0;
  Bytes bytes = 0;
  std::int32_t tag = 0; // not negative
  Group group = 0;
  /// Stands for this many equal rounds, each waiting for the last: one flow of all their bytes, with all their
  /// latencies and overheads. One receive takes it.
  std::uint16_t repeats = 1;
  bool synchronous = false; // it waits for its receive, however small it is
};

/// Starts a receive.
struct Receive {
  Rank from = 0; // or `any_rank`
  std::int32_t tag = 0;
  Group group = 0;
  bool one_by_one = false;    // it is taken by `WaitAny`, not by `Wait`
  std::int32_t tag_mask = -1; // the bits of the tag that must match
};

/// Waits for every request of the group.
struct Wait {
  Group group = 0;
};

/// Waits for one more of the group's `one_by_one` receives.
struct WaitAny {
  Group group = 0;
};

/// Ends a timed part of the program: the outcome gives the latest time at which any lane passed one.
struct Mark {};

/// Tells `ReplayObservers::lap` the lane's clock. It takes no time.
struct Lap {
  std::int32_t label = 0;
};

/// Lanes of one rank order themselves by counted signals: each `Await` takes the oldest `Signal` on its channel.
/// Channels are numbered from 0 within the rank, and only one lane awaits each.
struct Signal {
  std::int32_t channel = 0;
  /// The two lanes have one core: this one's last collective, from when its data began to move, also holds up
  /// the work of the one that awaits it.
  bool shares_core = false;
};
struct Await {
  std::int32_t channel = 0;
};

/// The lane waits for it. One that overlaps other work runs on a lane of its own; a rank uses each communicator from
/// one lane at a time.
struct Collective {
  CollectiveKind kind = CollectiveKind::barrier;
  const Communicator* communicator = nullptr;
  std::int32_t position = 0; // of this rank in the communicator
  std::int32_t root = 0;     // a position
  // The whole buffer in bcast, reduce, allreduce and scan; else one rank's block, which in gatherv is this rank's.
  Bytes bytes = 0;
  // Blocks that differ by member: `sent` in scatterv (at the root), `received` in allgatherv and, optionally,
  // reduce-scatter, both in alltoallv.
  Blocks sent, received;
  // Set by codes that bring their own algorithm (HPL's broadcasts); otherwise the library chooses.
  std::string_view algorithm;
  Bytes chunk_bytes = 0; // of a pipelined ring; 0 forwards the message whole
  bool connects = false; // under NCCL it first pays for setting up the communicator's channels
};

} // namespace op

using Operation = std::variant<op::Send, op::Receive, op::Wait, op::WaitAny, op::Mark, op::Compute, op::Delay, op::Copy,
                               op::Signal, op::Await, op::Collective, op::Lap>;

/// What was left when a replay could not go on.
struct Impasse {
  struct Lane {
    Rank rank = 0;
    int lane = 0;
  };
  struct Message {
    Rank from = 0;
    Rank to = 0;
    std::int32_t tag = 0; // in a collective, -1 less the communicator's id
    bool is_send = false; // the end that was posted
  };
  std::vector<Lane> waiting;
  std::vector<Message> unmatched;
};

/// What the ranks do. Each rank has lanes (the host, a GPU stream, a broadcast in progress) that run side by side,
/// each a sequence of operations. A program never reads the clock.
class Program {
public:
  virtual ~Program() = default;

  virtual Rank ranks() const = 0;
  virtual int lanes() const { return 1; }
  /// Whether a receive takes any rank or leaves out bits of the tag. Such a program is slower to replay.
  virtual bool has_wildcards() const { return false; }
  /// Whether no lane may run ahead of the others, because it matters who comes first.
  virtual bool runs_in_time_order() const { return has_wildcards(); }
  /// Lane 0 is the one that computes; a result's phases describe it. The program outlives its streams.
  virtual Stream<Operation> operations(Rank rank, int lane) const = 0;
  /// About how many operations lane 0 of rank 0 yields, for the progress display; 0 if unknown.
  virtual std::int64_t length_hint() const { return 0; }
  /// The message for a failed replay, from a program that knows where its operations came from; else empty.
  virtual std::string explain(const Impasse& /*impasse*/) const { return {}; }
};

} // namespace fabricast
