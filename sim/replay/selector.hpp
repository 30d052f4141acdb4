#pragma once

#include <optional>

#include "sim/library/library.hpp"
#include "sim/outcome.hpp"

namespace fabricast {

/// Decides on each collective's algorithm: the code's own, else the user's, else the library's.
class Selector {
public:
  /// Throws InputError if no collective has an algorithm named `forced`.
  Selector(const Library& library, const std::optional<std::string>& forced);

  Steps expand(const op::Collective& collective);

  /// Throws InputError if the user's algorithm suited none of the collectives that were left to it.
  std::vector<AlgorithmUse> used() const;

private:
  const Library& library_;
  std::string forced_name_;
  std::array<const Algorithm*, collective_names.size()> forced_{};
  bool forced_applied_ = false;
  std::optional<CollectiveKind> forced_passed_over_;
  std::vector<std::pair<CollectiveKind, const Algorithm*>> used_;
};

} // namespace fabricast
