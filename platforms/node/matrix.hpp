#pragma once

#include "platforms/machine.hpp"

namespace fabricast {

/// Read off the routes that the simulator takes.
PathMatrix path_matrix(const NodeClass& node);

} // namespace fabricast
