#include "workloads/linpack/plan.hpp"

#include "workloads/limits.hpp"

namespace fabricast::linpack {
namespace {

// The shorter sample has at least this many steps, and goes at least twice round the grid.
constexpr std::int64_t fewest_steps = 128;
constexpr std::int64_t fewest_rounds = 2;
constexpr std::int64_t longer_over_shorter = 5;
constexpr std::int64_t least_run_over_shorter = 7; // a run below this gains too little from samples

const Figure gflops_figure{"gflops", "overall rate, the benchmark's score", Dimension::speed, 1e9};
const Figure lu_time_figure{"lu_time_s", "LU alone", Dimension::time};
const Figure lu_gflops_figure{"lu_gflops", "LU rate", Dimension::speed, 1e9};

/// LU, a mark, and the solve.
class Run final : public Program {
public:
  Run(const Method& method, const Schedule& schedule)
      : method_(method), matrix_(schedule.matrix()), lu_(method.factorise(schedule)) {}

  Rank ranks() const override { return lu_->ranks(); }
  int lanes() const override { return lu_->lanes(); }

  Stream<Operation> operations(Rank rank, int lane) const override {
    return lane == 0 ? factorise_and_solve(rank) : lu_->operations(rank, lane);
  }

  std::int64_t length_hint() const override {
    length_ = length_ > 0 ? length_ : count_operations(*this);
    return length_;
  }

private:
  Stream<Operation> factorise_and_solve(Rank rank) const {
    co_yield lu_->operations(rank, 0);
    co_yield op::Mark{};
    co_yield method_.solve(matrix_, rank);
  }

  const Method& method_;
  const Matrix& matrix_;
  std::unique_ptr<Program> lu_;
  mutable std::int64_t length_ = 0;
};

class LinpackPlan final : public Plan {
public:
  LinpackPlan(const Problem& problem, Method method, Options chosen)
      : problem_(problem),
        method_(std::move(method)),
        chosen_(std::move(chosen)),
        matrix_(problem.n, problem.nb, problem.grid, problem.order),
        whole_(method_, {matrix_, blocks()}) {
    const double steps = is_sampled() ? (1 + longer_over_shorter) * shorter_steps() : blocks();
    // Each row and each column of the grid gets half the matrix.
    check_traffic(problem.posts_per_step() * steps * problem.grid.ranks(),
                  method_.bytes_per_element * problem.n * problem.n / 2 * (problem.grid.a + problem.grid.b),
                  "use --detail sampled, a larger --nb, a smaller --n or fewer ranks");
  }

  Rank ranks() const override { return whole_.ranks(); }
  int lanes() const override { return whole_.lanes(); }
  Stream<Operation> operations(Rank rank, int lane) const override { return whole_.operations(rank, lane); }
  std::int64_t length_hint() const override { return whole_.length_hint(); }
  bool stages_on_host() const override { return problem_.staged; }
  Options chosen() const override { return chosen_; }

  FigureValues figures(const Outcome& outcome) const override {
    const double n = problem_.n;
    const double flops = 2.0 / 3 * n * n * n + 1.5 * n * n;
    return {{gflops_figure.name, flops / outcome.time / gflops_figure.unit},
            {lu_time_figure.name, outcome.mark_time},
            {lu_gflops_figure.name, flops / outcome.mark_time / lu_gflops_figure.unit}};
  }

  std::optional<Samples> samples() const override {
    if (!is_sampled()) {
      return std::nullopt;
    }
    const std::int64_t shorter = shorter_steps();
    const std::int64_t longer = longer_over_shorter * shorter;
    return Samples{std::make_unique<Run>(method_, Schedule(matrix_, shorter)),
                   std::make_unique<Run>(method_, Schedule(matrix_, longer)),
                   1.0 * (blocks() - longer) / (longer - shorter)};
  }

private:
  std::int64_t blocks() const { return matrix_.rows().blocks(); }

  std::int64_t shorter_steps() const {
    const std::int64_t round = std::max(problem_.grid.a, problem_.grid.b);
    return round * std::max(fewest_rounds, (fewest_steps + round - 1) / round);
  }

  bool is_sampled() const {
    return problem_.detail == Detail::sampled && blocks() > least_run_over_shorter * shorter_steps();
  }

  Problem problem_;
  Method method_;
  Options chosen_;
  Matrix matrix_;
  Run whole_;
};

} // namespace

const std::vector<Figure>& figures() {
  static const std::vector<Figure> all = {gflops_figure, lu_time_figure, lu_gflops_figure};
  return all;
}

std::unique_ptr<Plan> make_plan(const Problem& problem, Method method, Options chosen) {
  return std::make_unique<LinpackPlan>(problem, std::move(method), std::move(chosen));
}

} // namespace fabricast::linpack
