#include "sim/network/link_filter.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace fabricast {

LinkFilter::LinkFilter(std::span<const Link> links) : links_(links), states_(links.size()) {
  for (std::size_t link = 0; link < links.size(); ++link) {
    states_[link].status = links[link].bandwidth == unlimited ? Status::unlimited : Status::unseen;
  }
}

std::span<const LinkFilter::Crossing> LinkFilter::add_path(PathId path, std::span<const LinkId> links) {
  crossings_.clear();
  for (const LinkId link : links) {
    State& state = states_[link];
    if (state.status == Status::unseen) {
      choose_guards(link, links);
    }
    if (state.status == Status::guarded && stays_guarded(link, links)) {
      spare({path, link});
    } else if (state.status != Status::unlimited) {
      state.status = Status::matters;
      for (; state.last_spared != none; state.last_spared = spared_[state.last_spared].previous) {
        crossings_.push_back(spared_[state.last_spared].crossing);
      }
      crossings_.push_back({path, link});
    }
  }
  return crossings_;
}

void LinkFilter::choose_guards(LinkId link, std::span<const LinkId> links) {
  // A strict order, so that no two links excuse each other. Of equal links, a NIC stands for a cable of the fabric.
  const auto width = [this](LinkId id) { return std::tuple(links_[id].bandwidth, links_[id].kind, id); };
  State& state = states_[link];
  state.status = Status::guarded;
  std::ranges::partial_sort_copy(links, state.guards, {}, width, width);
  std::ranges::replace_if(
      state.guards, [&](LinkId guard) { return guard != none && width(guard) >= width(link); }, none);
}

bool LinkFilter::stays_guarded(LinkId link, std::span<const LinkId> links) {
  const auto times = std::ranges::count(links, link);
  bool is_guarded = false;
  for (LinkId& guard : states_[link].guards) {
    if (guard != none) {
      guard = std::ranges::count(links, guard) < times ? none : guard;
      is_guarded |= guard != none;
    }
  }
  return is_guarded;
}

void LinkFilter::spare(Crossing crossing) {
  spared_.push_back(
      {crossing, std::exchange(states_[crossing.link].last_spared, static_cast<std::int32_t>(spared_.size()))});
}

void LinkFilter::forget_paths(const std::vector<bool>& is_forgotten) {
  crossings_.clear();
  for (const auto [crossing, previous] : spared_) {
    State& state = states_[crossing.link];
    state.last_spared = none;
    if (state.status == Status::guarded && !is_forgotten[crossing.path]) {
      crossings_.push_back(crossing);
    }
  }
  spared_.clear();
  for (const Crossing crossing : crossings_) {
    spare(crossing);
  }
}

} // namespace fabricast
