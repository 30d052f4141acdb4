#pragma once

#include "sim/collectives/algorithms.hpp"

namespace fabricast::nccl {

/// NCCL's own "ring" and "tree", which under that library replace the textbook ones of those names. They are
/// pipelines over all channels at once: one flow for each hop, and the time to fill the pipeline.
Algorithms algorithms_for(CollectiveKind kind);

/// Sets up the channels of a communicator, as NCCL does when it is first used.
Steps connect(Call call);

} // namespace fabricast::nccl
