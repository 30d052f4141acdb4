#pragma once

#include "sim/parameter.hpp"

namespace fabricast {

enum class Solver { fast, simgrid };

extern const Parameter algorithm_option;
extern const Parameter solver_option;
extern const Parameter tolerance_option;

} // namespace fabricast
