#pragma once

#include "workloads/linpack/problem.hpp"

namespace fabricast::linpack {

/// A matrix that its GPUs cannot hold. Each keeps the columns that are needed longest, and its host the rest.
struct Spill {
  double resident_elements = unlimited; // on a GPU
  double host_fraction = 0;             // of an update, at which the host ends together with the GPU

  /// Of an update's columns, those that are not on the GPU.
  struct Split {
    double on_host = 0;  // updated where they are
    double streamed = 0; // sent to the GPU and back while it works
  };
  Split split(double rows, double columns, bool host_is_free) const;
};

/// None if the matrix fits.
std::optional<Spill> spill_of(const Problem& problem, const Code& code, const Resources& resources);

} // namespace fabricast::linpack
