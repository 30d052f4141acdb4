#pragma once

#include <string>
#include <vector>

#include "workloads/workload.hpp"

namespace fabricast {

struct ReferenceSection {
  std::string title;
  std::string introduction;
  std::string prefix; // of each name as it is typed: "--" for options
  Parameters parameters;
  std::vector<Figure> figures;
};

/// Every declared option and platform value.
std::vector<ReferenceSection> reference();

} // namespace fabricast
