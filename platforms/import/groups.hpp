#pragma once

#include "platforms/import/cabling.hpp"

namespace fabricast::importing {

/// Like nodes, which become a class.
struct Group {
  std::string name, place;
  std::vector<std::string> hosts;
  int count = 0; // 0 if no file counts them
  NodeFacts facts;
};

/// Merges all that is known of each node. Throws InputError at a contradiction.
std::vector<Group> group_nodes(Findings& findings, const Cabling& cabling);

} // namespace fabricast::importing
