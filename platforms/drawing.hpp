#pragma once

#include "platforms/fabric/fabric.hpp"

namespace fabricast {

/// A node of class `shown` and the fabric, with link rates, in Graphviz's DOT language. Like switches of a large
/// fabric are drawn as one.
std::string draw_machine(const Machine& machine, const NodeClass& shown, const Fabric& fabric);

} // namespace fabricast
