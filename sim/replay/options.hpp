#pragma once

#include "sim/network/network.hpp"
#include "sim/parameter.hpp"

namespace fabricast {

extern const Parameter algorithm_option;
extern const Parameter solver_option;

/// The solver that the options ask for.
std::unique_ptr<Network> make_network(const Options& options, std::span<const Link> links, Rank ranks);

} // namespace fabricast
