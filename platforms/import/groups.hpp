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

/// "cn" of "cn012".
std::string stem_of(const std::string& host);
std::string stem_of(const Group& group);

/// Merges all that is known of each node. Throws InputError at a contradiction.
std::vector<Group> group_nodes(Findings& findings, const Cabling& cabling);

} // namespace fabricast::importing
