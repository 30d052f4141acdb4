#pragma once

#include "workloads/fft/stage.hpp"

namespace fabricast::fft {

/// heFFTe's reshape between any two layouts: each rank sends each other what their boxes share, and collectives run
/// on each connected component of that graph.
class BoxReshape final : public Reshape {
public:
  /// Its communicators take the ids from `first_id` on, at most one for each rank.
  BoxReshape(Layout from, Layout to, Bytes point_bytes, Exchange exchange, std::int32_t first_id);

  Share share(Rank rank) const override;
  Traffic traffic() const override { return traffic_; }

private:
  struct Component {
    Communicator communicator;
    std::int64_t largest_block = 0; // in points
  };

  void find_components(std::int32_t first_id);
  Share share_among_neighbours(Rank rank) const;
  Share share_in_component(Rank rank) const;

  Layout from_, to_;
  Bytes point_bytes_;
  Traffic traffic_;
  std::vector<Component> components_;                    // for collective exchanges only
  std::vector<std::int32_t> component_of_, position_of_; // by rank
};

} // namespace fabricast::fft
