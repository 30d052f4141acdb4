#pragma once

#include <string>

namespace fabricast::importing {

struct PartMatch {
  std::string name;      // empty if the catalog has nothing like it
  bool is_exact = false; // else it is a relative, or one of several that the name may mean
};

/// The part of `section` ("cpu", "gpu" or "nic") that a name or a PCI id stands for.
PartMatch find_part(const std::string& section, const std::string& model);

/// Whether the catalog knows that two names cannot be of one part.
bool are_different_parts(const std::string& section, const std::string& one, const std::string& other);

} // namespace fabricast::importing
