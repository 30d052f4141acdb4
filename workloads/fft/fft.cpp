#include "workloads/fft/fft.hpp"

#include <cmath>

#include "workloads/fft/exchange.hpp"
#include "workloads/limits.hpp"

namespace fabricast::fft {
namespace {

constexpr double flops_per_point_and_level = 5; // the usual count for a complex transform: 5 n log2 n

const Figure gflops_figure{"gflops", "rate, counting 5 N log2 N flops for a transform", Dimension::speed, 1e9};
const Figure transform_time_figure{"time_per_transform_s", "one transform", Dimension::time};

/// The array, a send buffer and a receive buffer; a lone rank has only the array and the FFT library's workspace.
double footprint_bytes(const Problem& problem) {
  const bool bricks = problem.decomposition == Decomposition::bricks;
  const double copies = problem.ranks > 1 ? 3 : 2;
  return copies * (bricks ? largest_brick_or_pencil(problem) : largest_pencil(problem)) * problem.complex_bytes();
}

void check_memory(const Problem& problem, double memory_bytes) {
  if (footprint_bytes(problem) <= memory_bytes) {
    return;
  }
  const std::int64_t longest = std::ranges::max(problem.size);
  const auto shrunk_to = [&](std::int64_t side) {
    Problem smaller = problem;
    for (std::int64_t& points : smaller.size) {
      points = std::max<std::int64_t>(1, points * side / longest);
    }
    return smaller;
  };
  const std::int64_t side =
      largest_fitting(longest, [&](std::int64_t each) { return footprint_bytes(shrunk_to(each)) <= memory_bytes; });
  throw out_of_memory("--size " + problem.size_text(), footprint_bytes(problem), memory_bytes,
                      side > 0 ? "--size " + shrunk_to(side).size_text() : "");
}

class FftPlan final : public Plan {
public:
  explicit FftPlan(const Problem& problem)
      : problem_(problem),
        stages_(problem.decomposition == Decomposition::bricks ? brick_stages(problem) : pencil_stages(problem)),
        world_(make_communicator(2 * problem.ranks, problem.ns_per_element ? problem.ranks : 0)) {
    Traffic all;
    for (const Stage& stage : stages_) {
      const Traffic traffic = stage.reshape ? stage.reshape->traffic() : Traffic{};
      all.messages += problem.directions() * traffic.messages;
      all.bytes += problem.directions() * traffic.bytes;
    }
    check_traffic(all.messages, all.bytes, "use fewer ranks, or pencils on a squarer --grid");
  }

  Rank ranks() const override { return problem_.ranks; }
  Options chosen() const override { return problem_.as_options(); }

  FigureValues figures(const Outcome& outcome) const override {
    const double points = volume(problem_.size);
    const Seconds each = outcome.time / problem_.directions();
    const double flops = flops_per_point_and_level * points * std::log2(points);
    return {{gflops_figure.name, each > 0 ? flops / each / gflops_figure.unit : 0}, {transform_time_figure.name, each}};
  }

  std::optional<std::string> time_label() const override {
    return problem_.direction == Direction::both ? "forward and backward" : "forward only";
  }

  std::int64_t length_hint() const override { return count_operations(*this); }

  /// The forward transform alternates reshapes and local work; the backward one takes the same steps in reverse.
  Stream<Operation> operations(Rank rank, int /*lane*/) const override {
    const int steps = 2 * static_cast<int>(stages_.size());
    for (int done = 0; done < problem_.directions() * steps; ++done) {
      const bool forward = done < steps;
      const int step = forward ? done : 2 * steps - 1 - done;
      const Stage& stage = stages_[step / 2];
      if (step % 2 == 1 && (forward || stage.axis)) {
        co_yield problem_.ns_per_element ? Operation(ember_work(done + 2 == 2 * steps))
                                         : op::Compute{in_footprint(local_work(stage, rank))};
      } else if (step % 2 == 0 && stage.reshape) {
        Stream<Operation> part = reshape(*stage.reshape, rank, forward);
        if (problem_.ns_per_element) {
          part = without_compute(std::move(part));
        }
        co_yield std::move(part);
      }
      if (problem_.ns_per_element && (done + 1) % steps == 0) {
        co_yield op::Collective{CollectiveKind::barrier, &world_, rank};
      }
    }
  }

private:
  static Stream<Operation> without_compute(Stream<Operation> operations) {
    while (const Operation* next = operations.next()) {
      if (!std::holds_alternative<op::Compute>(*next)) {
        co_yield *next;
      }
    }
  }

  Stream<Operation> reshape(const Reshape& reshape, Rank rank, bool forward) const {
    Share share = reshape.share(rank);
    if (!forward) {
      std::swap(share.sent, share.received);
    }
    return exchange(problem_, rank, std::move(share));
  }

  /// Ember charges every rank alike, and twice for the last stage of the backward transform.
  op::Delay ember_work(bool doubled) const {
    const std::int64_t lines = problem_.size[1] * problem_.size[2] / problem_.ranks;
    return {(doubled ? 2e-9 : 1e-9) * problem_.ns_per_element.value_or(0) * problem_.size[0] * lines};
  }

  Kernel in_footprint(Kernel kernel) const {
    kernel.footprint_bytes = problem_.footprint_bytes;
    return kernel;
  }

  /// One pass over the rank's box, which is read once and written once, in place unless it is real; each line is taken
  /// to stay in cache.
  Kernel local_work(const Stage& stage, Rank rank) const {
    const double points = volume(stage.layout.sides(rank));
    const double bytes = points * problem_.complex_bytes();
    if (!stage.axis) { // heFFTe scales the result of the forward transform
      return {KernelKind::stream, problem_.precision, 2 * points, 2 * bytes};
    }
    const double length = problem_.size[*stage.axis];
    const double flops = flops_per_point_and_level * points * std::log2(length);
    if (problem_.real() && stage.axis == 0) {
      const double spectrum_bytes = bytes * problem_.spectrum()[0] / length;
      return {KernelKind::fft, problem_.precision, flops / 2, bytes / 2 + problem_.write_passes() * spectrum_bytes};
    }
    return {KernelKind::fft, problem_.precision, flops, length > 1 ? 2 * bytes : 0};
  }

  Problem problem_;
  std::vector<Stage> stages_;
  Communicator world_; // for Ember's barrier; its id follows those of the grid's lines
};

std::unique_ptr<Plan> plan(const Options& options, const Resources& resources) {
  Problem problem = read_problem(options, resources.ranks);
  check_memory(problem, resources.memory_bytes);
  problem.allocates_on_write = resources.device == Device::cpu;
  problem.footprint_bytes = footprint_bytes(problem);
  return std::make_unique<FftPlan>(problem);
}

} // namespace

Workload workload() {
  return {.name = "fft",
          .summary = "A distributed 3D FFT, as cuDecomp and heFFTe run it",
          .time_label = "the directions asked for",
          .parameters = parameters(),
          .figures = {transform_time_figure, gflops_figure},
          .plan = plan,
          .kernels = {KernelKind::fft},
          .grid = &grid_parameter()};
}

} // namespace fabricast::fft
