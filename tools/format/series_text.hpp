#pragma once

#include "tools/series.hpp"

namespace fabricast {

/// HPL's own result lines, or a microbenchmark's table with a row for each size.
std::string as_text(const Series& series);

} // namespace fabricast
