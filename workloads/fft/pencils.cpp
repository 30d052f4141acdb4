#include "workloads/fft/stage.hpp"

namespace fabricast::fft {
namespace {

/// Pencils along x, y and z. Box i + a * j is part i of the first axis that is cut and part j of the second.
std::array<Layout, 3> pencil_layouts(const Problem& problem, const std::vector<Rank>& box_of_rank = {}) {
  const auto [a, b] = problem.grid();
  const Extent spectrum = problem.spectrum();
  return {Layout(spectrum, {1, a, b}, box_of_rank), Layout(spectrum, {a, 1, b}, box_of_rank),
          Layout(spectrum, {a, b, 1}, box_of_rank)};
}

/// cuDecomp gives box i + a * j to the rank i * b + j.
std::vector<Rank> boxes_by_rows(Grid grid) {
  std::vector<Rank> box_of_rank(grid.ranks());
  for (Rank rank = 0; rank < grid.ranks(); ++rank) {
    box_of_rank[rank] = rank / grid.b + grid.a * (rank % grid.b);
  }
  return box_of_rank;
}

/// Cuts `axis` and joins the next one, among one line of the grid. All ranks share its two lists of counts.
class Transpose final : public Reshape {
public:
  Transpose(const Problem& problem, const Layout& from, const Layout& to, int axis)
      : lines_(problem.by_rows ? Grid{problem.grid().b, problem.grid().a} : problem.grid()),
        is_consecutive_((axis == 0) != problem.by_rows),
        from_(from),
        to_(to),
        axis_(axis),
        point_bytes_(problem.complex_bytes()),
        cut_(to.split(axis).sizes()),
        joined_(from.split(axis + 1).sizes()) {}

  Share share(Rank rank) const override {
    const Communicator& line = is_consecutive_ ? lines_.consecutive(rank) : lines_.strided(rank);
    const Extent before = from_.sides(rank);
    const Bytes row_bytes = before[axis_ == 0 ? 2 : 0] * point_bytes_; // along the axis that stays as it is
    return {.sent = {line.members, {cut_, before[axis_ + 1] * row_bytes}},
            .received = {line.members, {joined_, to_.sides(rank)[axis_] * row_bytes}},
            .communicator = &line,
            .padded_bytes = cut_.front() * joined_.front() * row_bytes};
  }

  Traffic traffic() const override {
    const double messages = from_.ranks() * (cut_.size() - 1.0);
    return {messages, messages * share(0).padded_bytes};
  }

private:
  GridLines lines_;
  bool is_consecutive_;
  Layout from_, to_;
  int axis_;
  Bytes point_bytes_;
  std::vector<std::int64_t> cut_, joined_;
};

} // namespace

std::vector<Stage> pencil_stages(const Problem& problem) {
  const std::array<Layout, 3> layouts =
      pencil_layouts(problem, problem.by_rows ? boxes_by_rows(problem.grid()) : std::vector<Rank>{});
  std::vector<Stage> stages;
  stages.push_back({nullptr, layouts[0].resized(problem.size), 0});
  for (const int axis : {1, 2}) {
    const Layout& from = layouts[axis - 1];
    stages.push_back({from.spans(axis) ? nullptr : std::make_unique<Transpose>(problem, from, layouts[axis], axis - 1),
                      layouts[axis], axis});
  }
  return stages;
}

std::int64_t largest_pencil(const Problem& problem) {
  const auto [x, y, z] = pencil_layouts(problem);
  return std::max({x.largest_box(), y.largest_box(), z.largest_box()});
}

} // namespace fabricast::fft
