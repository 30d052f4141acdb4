#include "workloads/grid.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "sim/errors.hpp"

namespace fabricast {

std::string Grid::text() const {
  return fmt::format("{}x{}", a, b);
}

std::vector<std::int64_t> read_sides(const Options& options, const Parameter& parameter, std::int64_t most) {
  const std::optional<std::string> text = options.text(parameter);
  if (!text) {
    return {};
  }
  const std::string plain = boost::replace_all_copy(*text, "×", "x");
  std::vector<std::string> words;
  boost::split(words, plain, [](char letter) { return letter == 'x' || letter == 'X'; });
  const Parameter side{parameter.name, "", "", Dimension::count, 1, static_cast<double>(most)};
  std::vector<std::int64_t> sides;
  for (const std::string& word : words) {
    try {
      sides.push_back(static_cast<std::int64_t>(side.parse_number(word)));
    } catch (const InputError&) {
      throw InputError("--{}: cannot use '{}'; give whole numbers from 1 to {}, joined by x", parameter.name, *text,
                       most);
    }
  }
  return sides;
}

std::optional<Grid> read_grid(const Options& options, const Parameter& parameter) {
  const std::vector<std::int64_t> sides = read_sides(options, parameter, most_ranks);
  if (sides.empty()) {
    return std::nullopt;
  }
  if (sides.size() != 2) {
    throw InputError("--{}: give two sides, like 25x40", parameter.name);
  }
  if (sides[0] * sides[1] > most_ranks) {
    throw InputError("--{} {}x{} has {} ranks; the limit is {}", parameter.name, sides[0], sides[1],
                     sides[0] * sides[1], most_ranks);
  }
  return Grid{static_cast<Rank>(sides[0]), static_cast<Rank>(sides[1])};
}

std::optional<Grid> read_grid(const Options& options, const Parameter& parameter, Rank ranks) {
  const std::optional<Grid> grid = read_grid(options, parameter);
  if (grid && grid->ranks() != ranks) {
    throw InputError("--{} {} needs {} ranks, but the job has {}; {} would match", parameter.name, grid->text(),
                     grid->ranks(), ranks, squarest_grid(ranks).text());
  }
  return grid;
}

Grid squarest_grid(Rank ranks) {
  Grid best{1, ranks};
  for (Rank a = 2; a * a <= ranks; ++a) {
    if (ranks % a == 0) {
      best = {a, ranks / a};
    }
  }
  return best;
}

Grid fitting_grid(Grid preferred, std::int64_t most_a, std::int64_t most_b) {
  const auto fits = [&](Grid grid) { return grid.a <= most_a && grid.b <= most_b; };
  if (fits(preferred)) {
    return preferred;
  }
  const Rank ranks = preferred.ranks();
  for (Rank a = squarest_grid(ranks).a; a >= 1; --a) {
    for (const Grid grid : {Grid{a, ranks / a}, Grid{ranks / a, a}}) {
      if (grid.ranks() == ranks && fits(grid)) {
        return grid;
      }
    }
  }
  return preferred;
}

Communicator make_communicator(std::int32_t id, Rank count, Rank first, Rank stride) {
  Communicator communicator{id, std::vector<Rank>(count)};
  for (Rank position = 0; position < count; ++position) {
    communicator.members[position] = first + position * stride;
  }
  return communicator;
}

GridLines::GridLines(Grid grid) : grid_(grid) {
  for (Rank j = 0; j < grid.b; ++j) {
    lines_.push_back(make_communicator(j, grid.a, j * grid.a));
  }
  for (Rank i = 0; i < grid.a; ++i) {
    lines_.push_back(make_communicator(grid.b + i, grid.b, i, grid.a));
  }
}

} // namespace fabricast
