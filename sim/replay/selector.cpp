#include "sim/replay/selector.hpp"

#include <algorithm>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

void append_names(CollectiveKind kind, std::vector<std::string>& names) {
  for (const Algorithm& algorithm : algorithms_for(kind)) {
    if (std::ranges::find(names, algorithm.name) == names.end()) {
      names.emplace_back(algorithm.name);
    }
  }
}

} // namespace

Selector::Selector(const Library& library, const std::optional<std::string>& forced) : library_(library) {
  if (!forced) {
    return;
  }
  std::vector<std::string> names;
  for (std::size_t kind = 0; kind < forced_.size(); ++kind) {
    append_names(static_cast<CollectiveKind>(kind), names);
  }
  forced_name_ = names[find_name("--algorithm", *forced, names)];
  for (std::size_t kind = 0; kind < forced_.size(); ++kind) {
    forced_[kind] = find_algorithm(static_cast<CollectiveKind>(kind), forced_name_);
  }
}

Steps Selector::expand(const op::Collective& collective) {
  const CollectiveKind kind = collective.kind;
  const bool is_own = !collective.algorithm.empty();
  const Call call{static_cast<int>(collective.communicator->members.size()),
                  collective.position,
                  collective.root,
                  collective.bytes,
                  collective.sent,
                  collective.received,
                  is_own ? collective.chunk_bytes : library_.chunk_bytes,
                  &library_};
  const Algorithm* algorithm =
      is_own ? find_algorithm(kind, collective.algorithm) : forced_[static_cast<std::size_t>(kind)];
  if (is_own && algorithm == nullptr) {
    throw InputError("{} has no algorithm '{}'", name_of(kind), collective.algorithm);
  }
  if (algorithm != nullptr) {
    forced_applied_ |= !is_own;
    algorithm = &usable(kind, *algorithm, call);
  } else {
    forced_passed_over_ = kind == CollectiveKind::barrier ? forced_passed_over_.value_or(kind) : kind;
    algorithm = &library_.select(kind, call);
  }
  if (std::ranges::find(used_, std::pair(kind, algorithm)) == used_.end()) {
    used_.emplace_back(kind, algorithm);
  }
  return algorithm->steps(call);
}

std::vector<AlgorithmUse> Selector::used() const {
  if (!forced_name_.empty() && !forced_applied_ && forced_passed_over_) {
    std::vector<std::string> names;
    append_names(*forced_passed_over_, names);
    throw InputError("--algorithm: {}",
                     unknown_name(fmt::format("{} algorithm", name_of(*forced_passed_over_)), forced_name_, names));
  }
  std::vector<AlgorithmUse> uses;
  for (const auto& [kind, algorithm] : used_) {
    uses.push_back({std::string(name_of(kind)), std::string(algorithm->name)});
  }
  std::ranges::sort(uses, {}, [](const AlgorithmUse& use) { return std::tie(use.collective, use.algorithm); });
  return uses;
}

} // namespace fabricast
