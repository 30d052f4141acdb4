#pragma once

#include <functional>

#include "workloads/traces/recording.hpp"

// Says what is wrong with a trace, by file and line.

namespace fabricast::traces {

/// A hash of all that the members of a collective must agree on.
std::size_t signature_of(const op::Collective& collective);

/// Throws the InputError for two ranks whose collectives on `communicator` differ.
[[noreturn]] void refuse_mismatch(const Recording& recording, const Communicator& communicator, Rank first,
                                  Rank second);

/// How far a replay got.
struct Progress {
  std::function<std::int64_t(Rank rank, int lane)> records_taken;
  /// The tag that the replayer saw for a communicator and a tag of the trace.
  std::function<std::int32_t(std::int32_t communicator, std::int32_t tag)> replayed_tag;
};

std::string explain_impasse(const Recording& recording, const Progress& progress, const Impasse& impasse);

} // namespace fabricast::traces
