#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/parameter.hpp"
#include "sim/program.hpp"

namespace fabricast {

/// Ranks in two dimensions, as `--grid AxB` gives them.
struct Grid {
  Rank a = 1, b = 1;

  Rank ranks() const { return a * b; }
  std::string text() const;
  bool operator==(const Grid&) const = default;
};

/// The whole numbers of "25x40" or "150", each from 1 to `most`; none if the option has no value.
std::vector<std::int64_t> read_sides(const Options& options, const Parameter& parameter, std::int64_t most);

std::optional<Grid> read_grid(const Options& options, const Parameter& parameter);

/// The same, refusing a grid that does not hold exactly `ranks`.
std::optional<Grid> read_grid(const Options& options, const Parameter& parameter, Rank ranks);

/// The grid with the smallest a + b, and a <= b.
Grid squarest_grid(Rank ranks);

/// `preferred` if its sides are within the bounds, else the squarest grid of as many ranks that is, else `preferred`.
Grid fitting_grid(Grid preferred, std::int64_t most_a, std::int64_t most_b);

/// The communicators of a grid whose rank is i + a * j.
class GridLines {
public:
  explicit GridLines(Grid grid);

  /// The `a` consecutive ranks that include `rank`; its position there is i.
  const Communicator& consecutive(Rank rank) const { return lines_[rank / grid_.a]; }
  /// The `b` ranks at stride `a` that include `rank`; its position there is j.
  const Communicator& strided(Rank rank) const { return lines_[grid_.b + rank % grid_.a]; }

private:
  Grid grid_;
  std::vector<Communicator> lines_;
};

/// `count` ranks from `first`, `stride` apart.
Communicator make_communicator(std::int32_t id, Rank count, Rank first = 0, Rank stride = 1);

} // namespace fabricast
