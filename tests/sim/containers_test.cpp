#include "sim/containers/large_vector.hpp"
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

} // namespace fabricast::test
