#pragma once

#include <span>

#include "tools/study/trial.hpp"

namespace fabricast::study {

/// Is given a trial's index, and its finding as `encode` writes it.
using Found = std::function<void(std::size_t index, const std::string& finding)>;

/// Runs the `chosen` trials on all cores. Short ones share a worker, since starting one costs more than they do.
void attempt_all(const std::vector<Trial>& trials, std::span<const std::size_t> chosen, const Found& found);

} // namespace fabricast::study
