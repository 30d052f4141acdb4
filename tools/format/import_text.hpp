#pragma once

#include "platforms/import/import.hpp"

namespace fabricast {

/// What an import that wrote `path` learned and assumed, and how to settle each assumption.
std::string as_text(const ImportedMachine& machine, const std::string& path);

} // namespace fabricast
