#pragma once

#include <memory>

#include "platforms/machine.hpp"

namespace fabricast {

/// The machine as nested SimGrid zones, with `counts` nodes of each class and the routes that a job would have.
std::string simgrid_xml(const std::shared_ptr<const Machine>& machine, const std::vector<int>& counts);

/// What makes smpirun share links plainly, beyond what the XML can say.
std::vector<std::string> smpirun_options();

} // namespace fabricast
