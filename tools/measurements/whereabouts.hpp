#pragma once

#include "tools/measurements/log.hpp"

namespace fabricast::measuring {

/// What a log says about its ranks.
struct Seen {
  std::optional<std::int64_t> ranks;
  std::map<std::int64_t, std::string> hosts; // by rank; they count only if every rank has one
  bool has_only_pairs = false;               // it starts as many ranks as it needs, whatever a node can hold
};

/// The options that place a log's ranks: what it says, and for the rest what was given. Throws Question.
Facts whereabouts(const Log& log, const Seen& seen);

/// The hosts in the last table of ranks that Intel MPI's I_MPI_DEBUG printed within these lines.
std::map<std::int64_t, std::string> intel_mpi_hosts(const Log& log, std::size_t from, std::size_t to);

} // namespace fabricast::measuring
