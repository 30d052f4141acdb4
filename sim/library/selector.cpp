#include "sim/library/selector.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "sim/errors.hpp"
#include "sim/nccl/algorithms.hpp"

namespace fabricast {

Selector::Selector(const Library& library, const Allocation& allocation, const std::optional<std::string>& forced)
    : library_(library), allocation_(allocation) {
  if (!forced) {
    return;
  }
  std::set<std::string> distinct;
  for (std::size_t kind = 0; kind < forced_.size(); ++kind) {
    const std::vector<std::string> names = names_for(static_cast<CollectiveKind>(kind));
    distinct.insert(names.begin(), names.end());
  }
  const std::vector<std::string> names(distinct.begin(), distinct.end());
  forced_name_ = names[find_name("--algorithm", *forced, names)];
  for (std::size_t kind = 0; kind < forced_.size(); ++kind) {
    forced_[kind] = library.find(static_cast<CollectiveKind>(kind), forced_name_);
  }
}

std::vector<std::string> Selector::names_for(CollectiveKind kind) const {
  std::set<std::string> names;
  for (const Algorithms algorithms : {algorithms_for(kind), nccl::algorithms_for(kind)}) {
    for (const Algorithm& algorithm : algorithms) {
      if (library_.find(kind, algorithm.name) != nullptr) {
        names.emplace(algorithm.name);
      }
    }
  }
  return {names.begin(), names.end()};
}

Steps Selector::expand(const op::Collective& collective) {
  const CollectiveKind kind = collective.kind;
  Call call{static_cast<int>(collective.communicator->members.size()),
            collective.position,
            collective.root,
            collective.bytes,
            collective.sent,
            collective.received,
            this,
            collective.communicator,
            collective.chunk_bytes};
  if (collective.connects && library_.is_nccl()) {
    op::Collective connected = collective;
    connected.connects = false;
    return in_turn(nccl::connect(call), expand(connected));
  }
  if (!call.received.counts.empty() && (kind == CollectiveKind::allgatherv || kind == CollectiveKind::reduce_scatter)) {
    call.bytes = call.pieces(0, call.size) / call.size; // libraries choose by the mean block
  }
  if (!collective.algorithm.empty()) {
    const Algorithm* own = find_algorithm(algorithms_for(kind), collective.algorithm);
    if (own == nullptr) {
      throw InputError("{} has no algorithm '{}'", name_of(kind), collective.algorithm);
    }
    return begin(kind, usable(kind, *own, call), call);
  }
  if (const Algorithm* forced = forced_[static_cast<std::size_t>(kind)]) {
    forced_applied_ = true;
    return begin(kind, usable(kind, *forced, call), call);
  }
  forced_passed_over_ = kind == CollectiveKind::barrier ? forced_passed_over_.value_or(kind) : kind;
  return choose(kind, call);
}

const Algorithm& Selector::select(CollectiveKind kind, const Call& call) {
  const auto fits = [&](const Library::Rule& rule) {
    return call.size < rule.ranks_below && (!rule.only_powers_of_two || call.size_is_power_of_two()) &&
           (!rule.only_two_levels ||
            (call.communicator != nullptr && node_groups(*call.communicator).has_two_levels()));
  };
  const Library::Rule& rule = *std::ranges::find_if(library_.rules[static_cast<std::size_t>(kind)], fits);
  const double bytes = static_cast<double>(call.bytes) * (rule.counts_all_ranks ? call.size : 1);
  const auto pick = std::ranges::find_if(rule.picks, [bytes](const auto& each) { return bytes < each.bytes_below; });
  return usable(kind, *pick->algorithm, call);
}

const Algorithm& Selector::usable(CollectiveKind kind, const Algorithm& algorithm, const Call& call) const {
  const std::string_view other = algorithm.stand_in == nullptr ? "" : algorithm.stand_in(call);
  return other.empty() ? algorithm : *library_.find(kind, other);
}

Steps Selector::begin(CollectiveKind kind, const Algorithm& algorithm, const Call& call) {
  const auto use =
      std::ranges::find_if(used_, [&](const Use& each) { return each.kind == kind && each.algorithm == &algorithm; });
  last_used_ = use - used_.begin();
  if (use == used_.end()) {
    used_.push_back({kind, &algorithm});
  }
  return algorithm.steps(call);
}

void Selector::note(std::string_view protocol, std::size_t channels) {
  Use& use = used_[last_used_];
  use.channels = std::max(use.channels, channels);
  if (std::ranges::count(use.protocols, protocol) == 0) {
    use.protocols.insert(std::ranges::lower_bound(use.protocols, protocol), protocol);
  }
}

const NodeGroups& Selector::node_groups(const Communicator& communicator) {
  return node_groups_.try_emplace(&communicator, communicator, allocation_).first->second;
}

nccl::Channels& Selector::channels(const Communicator& communicator) {
  return channels_
      .try_emplace(&communicator, communicator, node_groups(communicator), allocation_, library_.protocol, known_paths_)
      .first->second;
}

std::vector<AlgorithmUse> Selector::used() const {
  if (!forced_name_.empty() && !forced_applied_ && forced_passed_over_) {
    const std::string what = fmt::format("{} algorithm", name_of(*forced_passed_over_));
    throw InputError("--algorithm: {}", unknown_name(what, forced_name_, names_for(*forced_passed_over_)));
  }
  std::vector<AlgorithmUse> uses;
  for (const Use& use : used_) {
    const std::string detail =
        fmt::format("{}, {} channel{}", fmt::join(use.protocols, " and "), use.channels, use.channels == 1 ? "" : "s");
    uses.push_back({std::string(name_of(use.kind)), std::string(use.algorithm->name), use.channels > 0 ? detail : ""});
  }
  return uses;
}

} // namespace fabricast
