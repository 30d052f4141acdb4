#pragma once

#include <filesystem>

#include "tools/job.hpp"

namespace fabricast {

/// Draws a node and the fabric of the job's platform as SVG. Graphviz's `dot` lays them out.
void write_drawing(const Job& job, const std::filesystem::path& svg);

} // namespace fabricast
