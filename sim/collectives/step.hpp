#pragma once

#include "sim/program.hpp"

namespace fabricast {

/// One rank's part in a round of a collective: at most one receive and one send, then perhaps a wait. Peers are
/// positions in the communicator.
struct Step {
  enum class Then : std::uint8_t {
    go_on,
    wait,            // for every send and receive so far
    wait_for_head,   // for the first chunk of this step's receive; later sends pass on data that is still arriving
    wait_for_relays, // for those sends, once all of their data is here
  };

  int to = -1;
  Bytes bytes = 0;
  int from = -1;
  Then then = Then::wait;
  Bytes chunk_bytes = 0;   // above 0, the send is a pipeline of such chunks
  bool relays = false;     // the send follows `wait_for_head`
  Bytes reduced_bytes = 0; // combined into the rank's own data, before anything else in this step

  static Step exchange(int to, Bytes bytes, int from, Then then = Then::wait) { return {to, bytes, from, then}; }
  static Step send(int to, Bytes bytes, Then then = Then::wait) { return {to, bytes, -1, then}; }
  static Step receive(int from, Then then = Then::wait) { return {-1, 0, from, then}; }
  static Step wait(Then then = Then::wait) { return {.then = then}; }
  static Step reduce(Bytes bytes) { return {.then = Then::go_on, .reduced_bytes = bytes}; }
};

using Steps = Stream<Step>;

class Library;

/// One rank's call of a collective.
struct Call {
  int size = 1;
  int me = 0;
  int root = 0;
  Bytes bytes = 0;
  Blocks sent, received;
  Bytes chunk_bytes = 0;
  const Library* library = nullptr; // chooses the parts of a composite algorithm

  /// The position `distance` places on, round the ring; `distance` is within one turn either way.
  int at(int start, int distance) const {
    const int position = start + distance;
    return position < 0 ? position + size : position >= size ? position - size : position;
  }
  /// Rooted algorithms count places from the root.
  int place() const { return at(me, -root); }
  int position_of(int place) const { return at(root, place); }

  /// The bytes in pieces `first` to `end` (excluded) when the buffer is cut into `pieces` near-equal ones.
  Bytes pieces(int first, int end, int pieces) const {
    const auto start = [&](Bytes piece) { return piece * (bytes / pieces) + std::min(piece, bytes % pieces); };
    return start(end) - start(first);
  }
};

/// The steps of one algorithm, then those of another.
Steps in_turn(Steps first, Steps second);

} // namespace fabricast
