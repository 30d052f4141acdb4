#include "workloads/traces/simgrid_fields.hpp"

#include <algorithm>
#include <optional>

#include "sim/collectives/algorithms.hpp"

namespace fabricast::traces {
namespace {

/// By SMPI's datatype id, on x86-64.
constexpr std::array<std::uint8_t, 60> datatype_bytes = {
    8, 4,  1,  2, 8, 4, 1,  8,  1, 1, 2, 4,  8, 8,  16, 4, 1, 1, 2, 4,  8,  1, 2, 4,  8,  8, 16, 32, 8, 8,
    8, 16, 16, 8, 8, 8, 16, 16, 4, 4, 8, 16, 8, 16, 16, 4, 2, 4, 8, 16, 32, 1, 8, 16, 32, 0, 0,  1,  8, 8};

std::optional<CollectiveKind> collective_named(std::string_view action) {
  action = action == "exscan" ? "scan" : action == "reducescatter" ? "reduce-scatter" : action;
  const auto* found = std::ranges::find(collective_names, action);
  return found == collective_names.end() ? std::nullopt
                                         : std::optional(static_cast<CollectiveKind>(found - collective_names.begin()));
}

} // namespace

std::string_view SimgridFields::take(std::string_view what) {
  if (left() == 0) {
    throw InputError("'{}' lacks {}", action(), what);
  }
  return words_[next_++];
}

std::int64_t SimgridFields::count() {
  return parse_whole(take("a count"), "a count", 0, most_message_bytes);
}

double SimgridFields::flops() {
  return parse_real(take("its flops"), "the flops", 0, most_flops);
}

Bytes SimgridFields::type_bytes() {
  if (left() == 0) {
    return default_type_bytes_;
  }
  // The tracer writes -1 for a derived type, and gives its count in bytes.
  const std::int64_t id = parse_whole(take("a datatype"), "a datatype", -1, datatype_bytes.size() - 1);
  return id < 0 ? 1 : datatype_bytes[id];
}

Rank SimgridFields::root(Rank ranks) {
  return left() == 0 ? 0 : static_cast<Rank>(parse_whole(take("a root"), "the root", 0, ranks - 1));
}

void SimgridFields::counts(Rank ranks, BlockList& list) {
  if (std::cmp_less(left(), ranks)) {
    throw InputError("'{}' lacks a count for each of the {} ranks", action(), ranks);
  }
  list.counts.resize(ranks);
  std::ranges::generate(list.counts, [this] { return count(); });
}

void SimgridFields::refuse_action() const {
  std::vector<std::string> names = {"init",  "finalize", "compute", "sleep",   "send",   "isend",        "recv",
                                    "irecv", "sendRecv", "wait",    "waitall", "exscan", "reducescatter"};
  names.insert(names.end(), std::begin(simgrid_actions_without_effect), std::end(simgrid_actions_without_effect));
  names.insert(names.end(), collective_names.begin(), collective_names.end());
  throw InputError(unknown_name("action", shown(action()), names));
}

/// gather, scatter, allgather and alltoall
void SimgridFields::equal_blocks(op::Collective& call, Rank ranks) {
  const bool is_rooted = call.kind == CollectiveKind::gather || call.kind == CollectiveKind::scatter;
  const std::int64_t sent = count();
  const bool tracer_left_out_zero = left() == (is_rooted ? 3 : 2);
  const std::int64_t received = tracer_left_out_zero ? 0 : count();
  call.root = is_rooted ? root(ranks) : 0;
  const Bytes sent_bytes = sent * type_bytes();
  const Bytes received_bytes = received * type_bytes();
  // Only the root's count means anything on the root's side, and a buffer used in place has none.
  const auto [first, second] = call.kind == CollectiveKind::scatter ? std::pair(received_bytes, sent_bytes)
                                                                    : std::pair(sent_bytes, received_bytes);
  call.bytes = first > 0 ? first : second;
}

void SimgridFields::unequal_blocks(SimgridCollective& whole, Rank ranks, BlockList& sent, BlockList& received) {
  op::Collective& call = whole.operation;
  if (call.kind == CollectiveKind::alltoallv) {
    take("the total sent");
    counts(ranks, sent);
    take("the total received");
    counts(ranks, received);
    call.sent = sent.view(type_bytes());
    call.received = received.view(type_bytes());
  } else if (call.kind == CollectiveKind::scatterv) {
    counts(ranks, sent);
    count();
    call.root = root(ranks);
    call.sent = sent.view(type_bytes());
  } else if (call.kind == CollectiveKind::reduce_scatter) {
    counts(ranks, received);
    whole.flops = flops();
    call.received = received.view(type_bytes());
  } else if (call.kind == CollectiveKind::gatherv) {
    const std::int64_t own = count();
    counts(ranks, received);
    call.root = root(ranks);
    call.bytes = own * type_bytes();
  } else {
    count();
    counts(ranks, received);
    if (left() > 2 && std::cmp_equal(left(), ranks)) { // displacements, and no types
      next_ = words_.size();
    }
    type_bytes();
    call.received = received.view(type_bytes());
  }
}

SimgridCollective SimgridFields::collective(Rank ranks, BlockList& sent, BlockList& received) {
  const std::optional<CollectiveKind> kind = collective_named(action());
  if (!kind) {
    refuse_action();
  }
  using enum CollectiveKind;
  SimgridCollective call{{*kind}};
  if (kind == bcast || kind == reduce || kind == allreduce || kind == scan) {
    const std::int64_t elements = count();
    call.flops = kind == bcast ? 0 : flops();
    call.operation.root = kind == bcast || kind == reduce ? root(ranks) : 0;
    call.operation.bytes = elements * type_bytes();
  } else if (kind == gather || kind == scatter || kind == allgather || kind == alltoall) {
    equal_blocks(call.operation, ranks);
  } else if (kind != barrier) {
    unequal_blocks(call, ranks, sent, received);
  }
  return call;
}

} // namespace fabricast::traces
