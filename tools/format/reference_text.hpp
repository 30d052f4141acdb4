#pragma once

#include <string>
#include <vector>

#include "tools/reference.hpp"

namespace fabricast {

/// Markdown: the whole of docs/reference.md.
std::string as_text(const std::vector<ReferenceSection>& sections);

} // namespace fabricast
