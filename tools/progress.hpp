#pragma once

#include <functional>
#include <string_view>

namespace fabricast {

/// Called in the caller's process as a stage of many runs starts, and after each run. It may throw, to stop the work.
using Progress = std::function<void(std::string_view stage, std::size_t done, std::size_t total)>;

inline void no_progress(std::string_view /*stage*/, std::size_t /*done*/, std::size_t /*total*/) {}

} // namespace fabricast
