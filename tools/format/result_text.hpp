#pragma once

#include <string>

#include "tools/result.hpp"

namespace fabricast {

/// "8 GPU ranks on 2 nodes (X1120-GPU), 4 per node, ..."
std::string job_text(const Result& result);

/// One screen.
std::string as_text(const Result& result);

} // namespace fabricast
