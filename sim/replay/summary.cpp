#include "sim/replay/summary.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

std::string describe(const Unmatched::Slot& slot) {
  const auto [from, to, tag] = slot.key;
  const std::string where = tag < 0 ? "in a collective" : fmt::format("with tag {}", tag);
  const std::string sender = from == any_rank ? "any rank" : fmt::format("rank {}", from);
  return slot.are_sends ? fmt::format("rank {} sends to rank {} {}, and nothing receives it", from, to, where)
                        : fmt::format("rank {} expects a message from {} {}", to, sender, where);
}

Impasse impasse_of(std::span<const Lane> lanes, int lanes_per_rank, const std::vector<Unmatched::Slot>& unmatched) {
  Impasse impasse;
  for (std::size_t id = 0; id < lanes.size(); ++id) {
    if (lanes[id].awaited != none) {
      impasse.waiting.push_back({lanes[id].rank, static_cast<int>(id % lanes_per_rank)});
    }
  }
  for (const Unmatched::Slot& slot : unmatched) {
    impasse.unmatched.push_back({slot.key.from, slot.key.to, slot.key.tag, slot.are_sends});
  }
  return impasse;
}

} // namespace

void refuse_unfinished(const Program& program, std::span<const Lane> lanes, std::vector<Unmatched::Slot> unmatched) {
  constexpr std::size_t most_described = 4;
  std::ranges::sort(unmatched, {},
                    [](const Unmatched::Slot& slot) { return std::tuple(slot.key.to, slot.key.from, slot.key.tag); });
  const Impasse impasse = impasse_of(lanes, program.lanes(), unmatched);
  if (impasse.waiting.empty() && impasse.unmatched.empty()) {
    return;
  }
  if (const std::string explanation = program.explain(impasse); !explanation.empty()) {
    throw InputError(explanation);
  }
  unmatched.resize(std::min(unmatched.size(), most_described));
  std::vector<std::string> clauses;
  std::ranges::transform(unmatched, std::back_inserter(clauses), describe);
  if (impasse.waiting.empty()) {
    throw InputError("unmatched message: {}", fmt::join(clauses, "; "));
  }
  if (clauses.empty()) {
    clauses.emplace_back("it waits for a signal or a collective that never comes");
  }
  throw InputError("deadlock: rank {} cannot go on; {}", impasse.waiting.front().rank, fmt::join(clauses, "; "));
}

Outcome sum_up(std::span<const Lane> lanes, int lanes_per_rank, const Ledgers& ledgers) {
  const Lane& last = *std::ranges::max_element(lanes, {}, &Lane::clock);
  Outcome outcome{.time = last.clock, .critical_path = ledgers.close(last.ledger, last.clock)};
  PhaseTimes& mean = outcome.phases;
  for (const auto phase : {&PhaseTimes::compute, &PhaseTimes::packing, &PhaseTimes::copies, &PhaseTimes::network}) {
    for (std::size_t id = 0; id < lanes.size(); id += lanes_per_rank) {
      mean.*phase += lanes[id].phases.*phase;
    }
    mean.*phase /= static_cast<double>(lanes.size()) / lanes_per_rank;
  }
  mean.waiting = std::max(0.0, outcome.time - mean.compute - mean.packing - mean.copies - mean.network);
  return outcome;
}

} // namespace fabricast
