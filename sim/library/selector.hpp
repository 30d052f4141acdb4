#pragma once

#include <optional>
#include <unordered_map>

#include "sim/library/library.hpp"
#include "sim/outcome.hpp"

namespace fabricast {

/// Decides on each collective's algorithm (the code's own, else the user's, else the library's), and keeps what the
/// algorithms have worked out about each communicator.
class Selector {
public:
  /// Throws InputError if no collective has an algorithm named `forced`.
  Selector(const Library& library, const Allocation& allocation, const std::optional<std::string>& forced);

  Steps expand(const op::Collective& collective);
  /// The library's choice for a call.
  const Algorithm& select(CollectiveKind kind, const Call& call);
  /// Its steps, for a part of a composite algorithm.
  Steps choose(CollectiveKind kind, const Call& call) { return begin(kind, select(kind, call), call); }

  /// Throws InputError if the user's algorithm suited none of the collectives that were left to it.
  std::vector<AlgorithmUse> used() const;

  // For the algorithms

  const Library& library() const { return library_; }
  const NodeGroups& node_groups(const Communicator& communicator);
  nccl::Channels& channels(const Communicator& communicator);
  /// Says how the algorithm that was chosen last runs under NCCL.
  void note(std::string_view protocol, std::size_t channels);

private:
  struct Use {
    CollectiveKind kind;
    const Algorithm* algorithm;
    std::vector<std::string_view> protocols;
    std::size_t channels = 0;
  };

  const Algorithm& usable(CollectiveKind kind, const Algorithm& algorithm, const Call& call) const;
  Steps begin(CollectiveKind kind, const Algorithm& algorithm, const Call& call);
  std::vector<std::string> names_for(CollectiveKind kind) const;

  const Library& library_;
  const Allocation& allocation_;
  std::string forced_name_;
  std::array<const Algorithm*, collective_names.size()> forced_{};
  bool forced_applied_ = false;
  std::optional<CollectiveKind> forced_passed_over_;
  std::vector<Use> used_;
  std::size_t last_used_ = 0;
  std::unordered_map<const Communicator*, NodeGroups> node_groups_;
  std::unordered_map<const Communicator*, nccl::Channels> channels_;
  nccl::KnownPaths known_paths_;
};

} // namespace fabricast
