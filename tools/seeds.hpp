#pragma once

#include <functional>

#include "sim/replay.hpp"
#include "tools/result.hpp"

namespace fabricast {

const Parameter& seeds_parameter();

/// The same options with a seed that is `offset` further on.
Options with_later_seed(Options options, std::int64_t offset);

using Prediction = std::function<Result(const Job&, const ReplayObservers&)>;

/// The job's result for its own seed, with the spread of its time over `--seeds` seeds from that one on.
Result over_seeds(const Job& job, const ReplayObservers& observers, const Prediction& predict_one);

} // namespace fabricast
