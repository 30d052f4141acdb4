#pragma once

#include "platforms/import/groups.hpp"

namespace fabricast::importing {

/// One for each host that is named, and as few as can be for the rest.
std::vector<Listing> merge_listings(const std::vector<Listing>& listings);

/// A listing describes the host that it names, and stands for those that nothing tells apart from it. Throws
/// InputError if one contradicts its host, or fits no node.
void spread_listings(const std::vector<Listing>& listings, std::vector<Group>& groups, Findings& findings);

} // namespace fabricast::importing
