#include "sim/containers/large_vector.hpp"
#include "sim/replay/unmatched.hpp"
#include "tests/support.hpp"

namespace fabricast::test {

TEST_CASE("a large vector keeps its items while it grows, gives memory back and grows again") {
  constexpr std::size_t count = 3'000'000;
  LargeVector<std::size_t> items;
  std::size_t wrong = 0;
  for (int round = 0; round < 2; ++round) {
    while (items.size() < count) {
      items.push_back(items.size());
    }
    while (items.size() > 10) {
      const std::size_t last = items.pop_back();
      wrong += last == items.size() ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
  CHECK(items[9] == 9);
}

TEST_CASE("a table that empties shrinks, and still finds what is left") {
  constexpr std::int32_t count = 2'200'000;
  constexpr std::int32_t left = 1000;
  ProbingTable<Unmatched::Slot> table;
  for (std::int32_t tag = 0; tag < count; ++tag) {
    table.fill(table[{0, 1, tag}], {{0, 1, tag}, static_cast<std::uint32_t>(tag), true});
  }
  const std::size_t most_slots = table.slots().size();
  std::int32_t found = 0;
  for (std::int32_t tag = 0; tag < count; ++tag) {
    Unmatched::Slot& slot = table[{0, 1, tag}];
    found += slot.is_used && static_cast<std::int32_t>(slot.last) == tag ? 1 : 0;
    if (tag < count - left) {
      table.erase(slot);
    }
  }
  CHECK(found == count);
  CHECK(table.slots().size() < most_slots);
}

} // namespace fabricast::test
