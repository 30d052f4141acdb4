#pragma once

#include "workloads/fft/stage.hpp"

namespace fabricast::fft {

/// What `rank` does in one reshape: packing, messages and unpacking.
Stream<Operation> exchange(const Problem& problem, Rank rank, Share share);

} // namespace fabricast::fft
