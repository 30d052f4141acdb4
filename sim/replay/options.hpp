#pragma once

#include "sim/allocation.hpp"
#include "sim/parameter.hpp"

namespace fabricast {

enum class Solver { fast, simgrid };

extern const Parameter algorithm_option;
extern const Parameter solver_option;
extern const Parameter tolerance_option;

double default_tolerance(Rank ranks);

} // namespace fabricast
