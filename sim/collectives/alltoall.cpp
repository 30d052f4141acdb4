#include "sim/collectives/algorithms.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

/// MPICH's default for MPIR_CVAR_ALLTOALL_THROTTLE.
constexpr int scattered_batch = 32;

Bytes block(const Call& call, const Blocks& blocks, int peer) {
  return blocks.counts.empty() ? call.bytes : blocks[peer];
}

/// Posts `batch` receives and sends at a time, and waits for them. Empty blocks are skipped.
Steps in_batches(Call call, int batch) {
  for (int first = 1; first < call.size; first += batch) {
    const int end = std::min(call.size, first + batch);
    for (int shift = first; shift < end; ++shift) {
      if (const int peer = call.at(call.me, -shift); block(call, call.received, peer) > 0) {
        co_yield Step::receive(peer, Step::Then::go_on);
      }
    }
    for (int shift = first; shift < end; ++shift) {
      if (const int peer = call.at(call.me, shift); block(call, call.sent, peer) > 0) {
        co_yield Step::send(peer, block(call, call.sent, peer), Step::Then::go_on);
      }
    }
    co_yield Step::wait();
  }
}

Steps linear(Call call) {
  if (call.bytes > 0 && std::int64_t{call.size} * (call.size - 1) > most_messages_in_flight) {
    throw InputError(
        "a linear all-to-all on {} ranks has more than {} messages in flight; use --algorithm pairwise, or fewer ranks",
        call.size, most_messages_in_flight);
  }
  return in_batches(call, call.size);
}

Steps scattered(Call call) {
  return in_batches(call, scattered_batch);
}

Steps pairwise(Call call) {
  for (int shift = 1; shift < call.size; ++shift) {
    const int to = call.at(call.me, shift);
    co_yield Step::exchange(to, block(call, call.sent, to), call.at(call.me, -shift));
  }
}

Steps pairwise_xor(Call call) {
  for (int mask = 1; mask < call.size; ++mask) {
    co_yield Step::exchange(call.me ^ mask, block(call, call.sent, call.me ^ mask), call.me ^ mask);
  }
}

std::string_view pairwise_unless_power_of_two(const Call& call) {
  return call.size_is_power_of_two() ? "" : "pairwise";
}

/// The round at each distance moves the blocks whose remaining distance has that bit set.
Steps bruck(Call call) {
  for (int distance = 1; distance < call.size; distance *= 2) {
    const int blocks = call.size / (2 * distance) * distance + std::max(0, call.size % (2 * distance) - distance);
    Step step = Step::exchange(call.at(call.me, distance), blocks * call.bytes, call.at(call.me, -distance));
    step.packed_blocks = blocks;
    co_yield step;
  }
}

constexpr std::array<Algorithm, 5> algorithms = {{
    {"linear", linear},
    {"scattered", scattered},
    {"pairwise", pairwise},
    {"pairwise-xor", pairwise_xor, pairwise_unless_power_of_two},
    {"bruck", bruck},
}};

} // namespace

Algorithms alltoall_algorithms() {
  return algorithms;
}

} // namespace fabricast
