#pragma once

#include <string>

#include "tools/result.hpp"

namespace fabricast {

/// One screen.
std::string as_text(const Result& result);

} // namespace fabricast
