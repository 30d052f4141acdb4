#pragma once

#include <span>

#include "sim/replay/lane.hpp"
#include "sim/replay/unmatched.hpp"

namespace fabricast {

/// Throws InputError, naming ranks, if a lane is still waiting or a message found no match.
void refuse_unfinished(const Program& program, std::span<const Lane> lanes, std::vector<Unmatched::Slot> unmatched);

/// The time, the critical path and the phases, from lanes that have all ended.
Outcome sum_up(std::span<const Lane> lanes, int lanes_per_rank, const Ledgers& ledgers);

} // namespace fabricast
