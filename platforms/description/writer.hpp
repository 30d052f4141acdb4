#pragma once

#include "platforms/description/description.hpp"

namespace fabricast {

/// The text of a machine file that reads back as `machine` and needs no other file. It opens with the comments.
std::string description_text(const Description& machine, const std::vector<std::string>& comments);

} // namespace fabricast
