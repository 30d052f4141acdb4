// heFFTe 2.4's choice of layouts, made without comparing every pair of boxes.

#include <limits>

#include "workloads/fft/box_reshape.hpp"
#include "workloads/limits.hpp"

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

Layout pencils_along(int axis, const Layout& current, Grid grid) {
  if (current.spans(axis)) {
    return current;
  }
  const auto [straight, swapped] = candidate_pencils(current.extent(), axis, grid);
  const Layout& boxes = current.overlapping_pairs(swapped) < current.overlapping_pairs(straight) ? swapped : straight;
  // Claiming visits every pair, so a job that is too large is refused before it.
  check_traffic(1.0 * current.overlapping_pairs(boxes), 0, "use fewer ranks");
  return claim_boxes(current, boxes);
}

/// Axes that the bricks span go first. If a real transform must start along x instead, they go last.
std::array<int, 3> axis_order(const Problem& problem, const Layout& bricks) {
  const bool spanned_first = !problem.real() || bricks.spans(0);
  std::array<int, 3> order{0, 1, 2};
  std::ranges::stable_partition(order, [&](int axis) { return bricks.spans(axis) == spanned_first; });
  return order;
}

} // namespace

std::vector<Stage> brick_stages(const Problem& problem) {
  const Layout input(problem.size, brick_cuts(problem));
  const std::array<int, 3> order = axis_order(problem, input);
  std::vector<Stage> stages;
  Layout current = input;
  for (int step = 0; step <= 3; ++step) {
    const bool at_output = std::all_of(order.begin() + step, order.end(), [&](int axis) { return input.spans(axis); });
    const Layout next =
        at_output ? input.resized(current.extent()) : pencils_along(order[step], current, problem.grid());
    const Bytes point_bytes = problem.complex_bytes() / (problem.real() && step == 0 ? 2 : 1);
    stages.push_back({nullptr, next, step < 3 ? std::optional(order[step]) : std::nullopt});
    if (!next.same_as(current)) {
      stages.back().reshape =
          std::make_unique<BoxReshape>(current, next, point_bytes, problem.exchange, step * problem.ranks);
    }
    current = next.resized(problem.spectrum());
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
