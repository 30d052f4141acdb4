#pragma once

#include "platforms/description/description.hpp"

namespace fabricast::importing {

/// The TOML of a description's own values, each with its origin. Long lists come last. `notes` become comments.
std::string machine_file(const Description& machine, const std::vector<std::string>& notes);

} // namespace fabricast::importing
