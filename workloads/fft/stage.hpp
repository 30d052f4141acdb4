#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/program.hpp"
#include "workloads/fft/problem.hpp"

namespace fabricast::fft {

/// What one rank sends, or receives, in a reshape. Its own block and empty blocks may be listed.
struct Transfers {
  std::span<const Rank> peers; // ascending
  Blocks bytes;                // for each of them
};

/// One rank's part in a reshape. For a collective exchange, the peers are the members of the communicator.
struct Share {
  Transfers sent, received;
  const Communicator* communicator = nullptr;
  Bytes padded_bytes = 0; // the largest block that any member sends

  // Holds the lists above, where the reshape has none that serve many ranks.
  std::vector<Rank> own_peers;
  std::vector<std::int64_t> own_counts;
};

/// What a reshape sends in all, at most.
struct Traffic {
  double messages = 0;
  double bytes = 0;
};

/// Moves the array from one layout to the next.
class Reshape {
public:
  virtual ~Reshape() = default;

  virtual Share share(Rank rank) const = 0;
  virtual Traffic traffic() const = 0;
};

/// A step of the forward transform: bring the array into `layout`, then transform it along `axis`.
struct Stage {
  std::unique_ptr<Reshape> reshape; // none if the array is there already
  Layout layout;
  std::optional<int> axis; // none after heFFTe's last reshape
};

/// cuDecomp's sequence: x, y and z pencils, or slabs if a side of the grid is 1.
std::vector<Stage> pencil_stages(const Problem& problem);

/// heFFTe's sequence: bricks, three sets of pencils, and bricks again.
std::vector<Stage> brick_stages(const Problem& problem);

/// The most complex points that a rank holds at any stage; cheap, as it plans nothing.
std::int64_t largest_pencil(const Problem& problem);
std::int64_t largest_brick_or_pencil(const Problem& problem);

} // namespace fabricast::fft
