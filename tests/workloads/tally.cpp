#include "tests/workloads/tally.hpp"

#include <algorithm>
#include <tuple>

#include "tests/support.hpp"

namespace fabricast::test {
namespace {

using Pair = std::pair<Rank, Rank>;
using Call = std::tuple<CollectiveKind, std::int32_t, Bytes>;

/// Counts one rank after another.
struct Counter {
  void operator()(const op::Send& send) {
    sound = sound && send.to != rank;
    ++unmatched[{rank, send.to}];
    tally.messages += send.repeats;
    tally.bytes += send.repeats * send.bytes;
  }
  void operator()(const op::Receive& receive) { --unmatched[{receive.from, rank}]; }
  void operator()(const op::Signal& signal) { ++unawaited[{rank, signal.channel}]; }
  void operator()(const op::Await& await) { --unawaited[{rank, await.channel}]; }
  void operator()(const op::Copy& copy) { tally.copied_bytes += copy.bytes; }
  void operator()(const op::Delay& delay) { tally.delays += delay.duration; }
  void operator()(const op::Mark& /*mark*/) { marked = true; }

  void operator()(const op::Compute& compute) {
    const double flops = compute.cause == Cause::compute ? compute.kernel.flops : 0;
    tally.flops += flops;
    tally.lu_flops += marked ? 0 : flops;
    tally.host_flops += compute.kernel.on_host ? compute.kernel.flops : 0;
    tally.packed_bytes += compute.cause == Cause::packing ? compute.kernel.memory_bytes : 0;
  }

  void operator()(const op::Collective& call) {
    const std::vector<Rank>& members = call.communicator->members;
    sound = sound && members.at(call.position) == rank;
    calls[call.communicator][rank].emplace_back(call.kind, call.root, call.bytes);
    if (call.kind == CollectiveKind::bcast && call.position != call.root) {
      ++tally.broadcast_messages;
      tally.broadcast_bytes += call.bytes;
    }
    for (std::size_t peer = 0; peer < members.size(); ++peer) {
      if (members[peer] != rank && call.kind == CollectiveKind::alltoall) {
        add_message(call.bytes);
      } else if (members[peer] != rank && call.kind == CollectiveKind::alltoallv) {
        add_message(call.sent[peer]);
        unmatched[{rank, members[peer]}] += call.sent[peer];
        unmatched[{members[peer], rank}] -= call.received[peer];
      }
    }
  }

  template <class Other>
  void operator()(const Other& /*operation*/) {}

  void add_message(Bytes bytes) {
    tally.messages += bytes > 0 ? 1 : 0;
    tally.bytes += bytes;
  }

  Rank rank = 0;
  bool marked = false;
  bool sound = true;
  Tally tally;
  std::map<Pair, std::int64_t> unmatched, unawaited;
  std::map<const Communicator*, std::map<Rank, std::vector<Call>>> calls;
};

bool all_zero(const std::map<Pair, std::int64_t>& balances) {
  return std::all_of(balances.begin(), balances.end(), [](const auto& balance) { return balance.second == 0; });
}

} // namespace

std::unique_ptr<Plan> plan_of(const std::string& workload, const Words& options, const Resources& resources) {
  return find_workload(workload).plan(Options{options}, resources);
}

Tally tally_of(const Program& program) {
  Counter counter;
  for (counter.rank = 0; counter.rank < program.ranks(); ++counter.rank) {
    for (int lane = 0; lane < program.lanes(); ++lane) {
      counter.marked = false;
      for (Stream<Operation> all = program.operations(counter.rank, lane); const Operation* next = all.next();) {
        ++counter.tally.operations;
        std::visit(counter, *next);
      }
    }
  }
  bool members_agree = true;
  for (auto& [communicator, by_rank] : counter.calls) {
    for (const Rank member : communicator->members) {
      members_agree = members_agree && by_rank[member] == by_rank.begin()->second;
    }
  }
  CHECK(counter.sound);
  CHECK(members_agree);
  CHECK(all_zero(counter.unmatched));
  CHECK(all_zero(counter.unawaited));
  return counter.tally;
}

std::string suggested(const std::string& message, const std::string& option) {
  REQUIRE_MESSAGE(message.find("fits: " + option + " ") != std::string::npos, message);
  return message.substr(message.rfind(' ') + 1);
}

} // namespace fabricast::test
