// heFFTe 2.4's choice of layouts, made without comparing every pair of boxes.

#include <limits>

#include "sim/errors.hpp"
#include "workloads/fft/box_reshape.hpp"

namespace fabricast::fft {
namespace {

Cuts pencil_cuts(const Extent& extent, int axis, Grid preferred) {
  const int first = axis == 0 ? 1 : 0;
  const int second = axis == 2 ? 1 : 2;
  const Grid grid = fitting_grid(preferred, extent[first], extent[second]);
  Cuts cuts{1, 1, 1};
  cuts[first] = grid.a;
  cuts[second] = grid.b;
  return cuts;
}

/// The bricks with the least surface. Where none fit, heFFTe gives up; here pencils leave some ranks idle.
Cuts brick_cuts(const Problem& problem) {
  const auto [nx, ny, nz] = problem.size;
  const Rank ranks = problem.ranks;
  Cuts best = pencil_cuts(problem.size, 0, problem.grid());
  std::int64_t least_surface = std::numeric_limits<std::int64_t>::max();
  for (Rank i = 1; i <= std::min<std::int64_t>(ranks, nx); ++i) {
    const std::int64_t most_j = ranks % i == 0 ? std::min<std::int64_t>(ranks / i, ny) : 0;
    for (Rank j = 1; j <= most_j; ++j) {
      const Rank k = ranks / i / j;
      if (most_j % j != 0 || i * j * k != ranks || k > nz) {
        continue;
      }
      const std::int64_t surface = (nx / i) * (ny / j) + (ny / j) * (nz / k) + (nz / k) * (nx / i);
      if (surface < least_surface) {
        least_surface = surface;
        best = {i, j, k};
      }
    }
  }
  return best;
}

/// Ranks in ascending order claim the free box of `boxes` that overlaps their current one most.
Layout claim_boxes(const Layout& current, const Layout& boxes) {
  std::vector<bool> taken(current.ranks());
  std::vector<Rank> box_of_rank;
  Rank first_free = 0;
  for (Rank rank = 0; rank < current.ranks(); ++rank) {
    while (taken[first_free]) {
      ++first_free;
    }
    Overlap best{first_free, 0};
    for (const Overlap& overlap : current.overlaps(rank, boxes)) {
      if (!taken[overlap.box] && overlap.points > best.points) {
        best = overlap;
      }
    }
    taken[best.box] = true;
    box_of_rank.push_back(best.box);
  }
  return {boxes.extent(), boxes.cuts(), std::move(box_of_rank)};
}

std::array<Layout, 2> candidate_pencils(const Extent& extent, int axis, Grid grid) {
  return {Layout(extent, pencil_cuts(extent, axis, grid)), Layout(extent, pencil_cuts(extent, axis, {grid.b, grid.a}))};
}

Cuts pencils_along(int axis, const Layout& current, Grid grid) {
  if (current.spans(axis)) {
    return current.cuts();
  }
  const auto [straight, swapped] = candidate_pencils(current.extent(), axis, grid);
  return (current.overlapping_pairs(swapped) < current.overlapping_pairs(straight) ? swapped : straight).cuts();
}

/// Axes that the bricks span go first. If a real transform must start along x instead, they go last.
std::array<int, 3> axis_order(const Problem& problem, const Layout& bricks) {
  const bool spanned_first = !problem.real() || bricks.spans(0);
  std::array<int, 3> order{0, 1, 2};
  std::stable_partition(order.begin(), order.end(), [&](int axis) { return bricks.spans(axis) == spanned_first; });
  return order;
}

/// A stage before its boxes have owners.
struct Outline {
  Layout boxes;
  std::optional<int> axis;
  bool is_output = false;
};

/// Giving out boxes visits every pair that overlaps, so a job with too many is refused here, before that.
std::vector<Outline> outline(const Problem& problem, const Layout& bricks) {
  const std::array<int, 3> order = axis_order(problem, bricks);
  std::vector<Outline> stages;
  Layout current = bricks;
  for (int step = 0; step <= 3; ++step) {
    const bool is_output = std::all_of(order.begin() + step, order.end(), [&](int axis) { return bricks.spans(axis); });
    const Layout next(current.extent(),
                      is_output ? bricks.cuts() : pencils_along(order[step], current, problem.grid()));
    const double pairs = current.overlapping_pairs(next);
    if (pairs > most_messages_in_flight) { // they are posted together, or in a collective listed together
      throw InputError(
          "with --layout bricks, {:.2g} pairs of ranks share data in one exchange, and the limit is {:.2g}; use fewer "
          "ranks, or --layout pencils",
          pairs, static_cast<double>(most_messages_in_flight));
    }
    stages.push_back({next, step < 3 ? std::optional(order[step]) : std::nullopt, is_output});
    current = next.resized(problem.spectrum());
  }
  return stages;
}

} // namespace

std::vector<Stage> brick_stages(const Problem& problem) {
  Layout current(problem.size, brick_cuts(problem));
  std::vector<Stage> stages;
  for (const auto& [boxes, axis, is_output] : outline(problem, current)) {
    const bool stays = boxes.cuts() == current.cuts();
    Stage stage{nullptr, is_output ? boxes : (stays ? current : claim_boxes(current, boxes)), axis};
    if (!stage.layout.same_as(current)) {
      const Bytes point_bytes = problem.complex_bytes() / (problem.real() && stages.empty() ? 2 : 1);
      const auto first_id = static_cast<std::int32_t>(stages.size() * problem.ranks);
      stage.reshape = std::make_unique<BoxReshape>(current, stage.layout, point_bytes, problem.exchange, first_id);
    }
    current = stage.layout.resized(problem.spectrum());
    stages.push_back(std::move(stage));
  }
  return stages;
}

std::int64_t largest_brick_or_pencil(const Problem& problem) {
  std::int64_t largest = Layout(problem.spectrum(), brick_cuts(problem)).largest_box();
  for (int axis = 0; axis < 3; ++axis) {
    for (const Layout& pencils : candidate_pencils(problem.spectrum(), axis, problem.grid())) {
      largest = std::max(largest, pencils.largest_box());
    }
  }
  return largest;
}

} // namespace fabricast::fft
