#pragma once

#include <algorithm>
#include <bit>

#include "sim/program.hpp"

namespace fabricast {

/// One rank's part in a round of a collective: a pause or a reduction, at most one receive and one send, then perhaps
/// a wait. Peers are positions in the communicator.
struct Step {
  enum class Then : std::uint8_t {
    go_on,
    wait,            // for every send and receive so far
    wait_for_head,   // for the first chunk of this step's receive; later sends pass on data that is still arriving
    wait_for_relays, // for those sends, once all of their data is here
    meet,            // until every member has come this far, at no cost
  };

  int to = -1;
  Bytes bytes = 0;
  int from = -1;
  Then then = Then::wait;
  bool relays = false;     // the send follows `wait_for_head`
  float efficiency = 1;    // payload over what the send puts on its links
  Bytes chunk_bytes = 0;   // above 0, the send is a pipeline of such chunks
  Bytes reduced_bytes = 0; // combined into the rank's own data
  Seconds latency = 0;     // of hops that are not simulated one by one
  int packed_blocks = 0;   // that the send gathers from all over the buffer, and the receive scatters again

  bool is_buffered = false; // the send needs no receive, and ends when its data has left
  bool is_awaited = true;   // if not, a buffered send ends at once

  static Step exchange(int to, Bytes bytes, int from, Then then = Then::wait) { return {to, bytes, from, then}; }
  static Step send(int to, Bytes bytes, Then then = Then::wait) { return {to, bytes, -1, then}; }
  static Step receive(int from, Then then = Then::wait) { return {-1, 0, from, then}; }
  static Step wait(Then then = Then::wait) { return {.then = then}; }
  static Step reduce(Bytes bytes) { return {.then = Then::go_on, .reduced_bytes = bytes}; }
  static Step pause(Seconds latency) { return {.then = Then::go_on, .latency = latency}; }
};

using Steps = Stream<Step>;

class Selector;

/// One rank's call of a collective. `bytes`, `sent` and `received` are those of op::Collective.
struct Call {
  int size = 1;
  int me = 0;
  int root = 0;
  Bytes bytes = 0;
  Blocks sent, received;
  Selector* selector = nullptr;               // chooses the parts of a composite algorithm
  const Communicator* communicator = nullptr; // none in such a part, if it runs among fewer ranks
  Bytes chunk_bytes = 0;

  bool size_is_power_of_two() const { return std::has_single_bit(static_cast<unsigned>(size)); }

  /// The position `distance` places on, round the ring; `distance` is within one turn either way.
  int at(int start, int distance) const {
    const int position = start + distance;
    return position < 0 ? position + size : position >= size ? position - size : position;
  }
  /// Rooted algorithms count places from the root.
  int place() const { return at(me, -root); }
  int position_of(int place) const { return at(root, place); }

  /// The same call with `bytes` for the blocks of all ranks together.
  Call whole() const {
    Call call = *this;
    call.bytes *= size;
    return call;
  }

  /// The bytes in `count` pieces from `first` on, round the ring. The pieces are `received` if there are such, else
  /// `bytes` cut into one near-equal piece for each rank.
  Bytes pieces(int first, int count = 1) const;
};

/// The steps of one algorithm, then those of another.
Steps in_turn(Steps first, Steps second);

/// The steps of an algorithm among a few members, whose positions in the whole `position_of` gives.
template <class Mapping>
Steps among(Steps steps, Mapping position_of) {
  while (const Step* inner = steps.next()) {
    Step step = *inner;
    step.to = step.to < 0 ? step.to : position_of(step.to);
    step.from = step.from < 0 ? step.from : position_of(step.from);
    co_yield step;
  }
}

} // namespace fabricast
