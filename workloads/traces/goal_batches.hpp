#pragma once

#include <numeric>

#include "workloads/traces/goal_graph.hpp"

namespace fabricast::traces {

/// A sorted list without repeats for each of some owners, all in one array.
template <class Item>
class ListsByOwner {
public:
  ListsByOwner() = default;

  /// `entry_of` gives the owner and the item for each of `sources`.
  template <class Sources, class EntryOf>
  ListsByOwner(std::size_t owners, const Sources& sources, EntryOf entry_of)
      : starts_(owners + 1), items_(sources.size()) {
    for (const auto& source : sources) {
      ++starts_[entry_of(source).first + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    ends_ = starts_;
    for (const auto& source : sources) {
      const auto [owner, item] = entry_of(source);
      items_[ends_[owner]++] = item;
    }
    for (std::size_t owner = 0; owner < owners; ++owner) {
      const auto first = items_.begin() + starts_[owner];
      const auto last = items_.begin() + ends_[owner];
      if (std::adjacent_find(first, last, std::greater_equal()) != last) {
        std::sort(first, last);
        ends_[owner] = std::unique(first, last) - items_.begin();
      }
    }
  }

  std::size_t size() const { return starts_.size() - 1; }
  std::span<const Item> operator[](std::size_t owner) const {
    return {items_.data() + starts_[owner], items_.data() + ends_[owner]};
  }

private:
  std::vector<std::uint32_t> starts_, ends_;
  std::vector<Item> items_;
};

/// Dependencies, as each of their two sides sees them.
struct GoalLinks {
  /// The other side, and whether the end of the awaited one is meant or only its start.
  using Link = std::pair<std::uint32_t, bool>;

  GoalLinks() = default;
  GoalLinks(std::size_t count, std::span<const Dependency> dependencies);

  bool end_is_needed(std::uint32_t index) const { return std::ranges::any_of(needed_by[index], &Link::second); }

  ListsByOwner<Link> needs, needed_by;
};

/// A rank's tasks in batches, each of which one lane can start together and wait for once. A batch is a calc, or
/// messages that need the same tasks and are needed by the same or by none.
struct GoalBatches {
  GoalBatches(std::span<const GoalTask> all, std::span<const Dependency> dependencies);

  GoalLinks among_tasks, among_batches;
  ListsByOwner<std::uint32_t> tasks; // by batch
};

} // namespace fabricast::traces
