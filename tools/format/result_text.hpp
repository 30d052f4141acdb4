#pragma once

#include <string>

#include "tools/result.hpp"

namespace fabricast {

/// "8 GPU ranks on 2 nodes (X1120-GPU), 4 per node, ..."
std::string job_text(const Result& result);

/// One screen.
std::string as_text(const Result& result);

/// "PCIe bandwidth" for "pcie"; empty for a name that is no cause's.
std::string_view plain_cause(std::string_view name);

} // namespace fabricast
