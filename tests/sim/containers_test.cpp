#include "sim/containers/large_vector.hpp"
#include "sim/stream.hpp"
#include "tests/support.hpp"

namespace fabricast::test {
namespace {

/// The numbers from 1 to 2^depth - 1, by halves. Each frame holds a share of `alive`.
Stream<int> in_order(int depth, int before, std::shared_ptr<int> alive) {
  if (depth > 0) {
    const int middle = before + (1 << (depth - 1));
    Stream<int> lower = in_order(depth - 1, before, alive);
    Stream<int> upper = in_order(depth - 1, middle, std::move(alive));
    co_yield std::move(lower);
    co_yield middle;
    co_yield std::move(upper);
  }
}

} // namespace

TEST_CASE("spliced streams give their items in turn, and are all freed wherever they are left") {
  for (int wanted = 0; wanted <= 16; ++wanted) {
    const auto alive = std::make_shared<int>();
    {
      Stream<int> numbers = in_order(4, 0, alive);
      for (int count = 1; count <= wanted; ++count) {
        const int* number = numbers.next();
        CHECK((number == nullptr ? 16 : *number) == count);
      }
    }
    CHECK(alive.use_count() == 1);
  }
}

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
