#pragma once

#include "sim/collectives/algorithms.hpp"

namespace fabricast::nccl {

/// NCCL's own "ring" and "tree", which under that library replace the textbook ones of those names. They are
/// pipelines over all channels at once: one flow for each hop, and the time to fill the pipeline.
Algorithms algorithms_for(CollectiveKind kind);

} // namespace fabricast::nccl
