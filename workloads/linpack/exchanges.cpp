#include "workloads/linpack/exchanges.hpp"

#include <algorithm>
#include <bit>

namespace fabricast::linpack {
namespace {

using Repeats = decltype(op::Send::repeats);

constexpr std::int32_t most_repeats = std::numeric_limits<Repeats>::max();
constexpr int nobody = -1;

/// A send, a receive or both, by places, and a wait for them.
struct Round {
  int to = nobody;
  Bytes bytes = 0;
  int from = nobody;
  std::int32_t repeats = 1;
};

Stream<Operation> play(Line line, Stream<Round> rounds) {
  while (const Round* round = rounds.next()) {
    for (std::int32_t left = round->repeats; left > 0; left -= most_repeats) {
      if (round->from != nobody) {
        co_yield op::Receive{.from = line.rank_at(round->from), .tag = line.tag};
      }
      if (round->to != nobody) {
        co_yield op::Send{.to = line.rank_at(round->to),
                          .bytes = round->bytes,
                          .tag = line.tag,
                          .repeats = static_cast<Repeats>(std::min(left, most_repeats))};
      }
      co_yield op::Wait{};
    }
  }
}

/// A binomial tree over the `size` places from `first` on. Each send carries `piece` for each place below it, but no
/// more than `whole`.
Stream<Round> tree_rounds(int place, int first, int size, Bytes piece, Bytes whole) {
  const int own = place - first;
  for (int span = static_cast<int>(std::bit_floor(size - 1U)); span > 0; span /= 2) {
    if (own % (2 * span) == span) {
      co_yield Round{.from = place - span};
    } else if (own % (2 * span) == 0 && own + span < size) {
      co_yield Round{place + span, std::min(whole, piece * std::min(span, size - own - span))};
    }
  }
}

Stream<Round> binary_rounds(Line line, Load load, std::int32_t times) {
  const int place = line.place();
  const int core = static_cast<int>(std::bit_floor(static_cast<unsigned>(line.size())));
  const std::int32_t repeats = line.folds_rounds ? times : 1;
  for (std::int32_t done = 0; done < times; done += repeats) {
    if (place >= core) {
      co_yield Round{place - core, load.part_bytes, load.parts_add_up && place == core ? 0 : nobody, repeats};
      if (load.parts_add_up) {
        co_yield tree_rounds(place, core, line.size() - core, load.result_bytes, load.result_bytes);
      }
      co_yield Round{.from = place - core, .repeats = repeats};
      continue;
    }
    const bool has_extra = place + core < line.size();
    if (has_extra) {
      co_yield Round{load.parts_add_up && place == 0 ? core : nobody, load.result_bytes, place + core, repeats};
    }
    for (int distance = 1; distance < core; distance *= 2) {
      const Bytes parts = load.part_bytes * (load.parts_add_up ? distance * line.size() / core : 1);
      co_yield Round{place ^ distance, place < distance ? load.result_bytes : parts, place ^ distance, repeats};
    }
    if (has_extra) {
      co_yield Round{place + core, load.result_bytes, nobody, repeats};
    }
  }
}

Stream<Round> long_rounds(Line line, Bytes bytes) {
  const int size = line.size();
  const int place = line.place();
  const Bytes piece = (bytes + size - 1) / size;
  co_yield tree_rounds(place, 0, size, piece, piece * size);
  // Neighbours pair off in turn on an even ring. On an odd one they cannot, and the pieces go round one way.
  const int turns = size % 2 == 0 ? 2 : 1;
  for (int round = 0; round < (line.folds_rounds ? std::min(turns, size - 1) : size - 1); ++round) {
    const int to = place + (turns == 1 || (place + round) % 2 == 0 ? 1 : size - 1);
    const int from = turns == 1 ? place + size - 1 : to;
    co_yield Round{to % size, piece, from % size, line.folds_rounds ? (size - 2 - round) / turns + 1 : 1};
  }
}

Stream<Round> only(Round round) {
  co_yield round;
}

} // namespace

int Line::place() const {
  const int count = static_cast<int>(members.size());
  const int distance = (position - owner + count) % count;
  return distance - (skips_next && distance > 0 ? 1 : 0);
}

Rank Line::rank_at(int place) const {
  return members[(owner + place + (skips_next && place > 0 ? 1 : 0)) % members.size()];
}

Stream<Operation> binary_exchange(Line line, Load load, std::int32_t times) {
  return play(line, binary_rounds(line, load, times));
}

Stream<Operation> spread_and_roll(Line line, Bytes bytes) {
  return play(line, long_rounds(line, bytes));
}

Stream<Operation> serve_next_then_roll(Line line, Bytes bytes) {
  const int place = line.place();
  if (place <= 1) {
    const Round whole = place == 0 ? Round{1, bytes} : Round{.from = 0};
    co_yield play(line, only(whole));
  }
  if (place != 1) {
    line.skips_next = true;
    co_yield spread_and_roll(line, bytes);
  }
}

} // namespace fabricast::linpack
