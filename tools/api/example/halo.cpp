// A new workload: a seven-point stencil on a cube that is cut into slabs, with a halo exchange before each step.

#include <fabricast.hpp>

namespace {

using namespace fabricast;

const Parameter side_option{"side", "Points along each axis", "1024", Dimension::count, 1, 1 << 16};
const Parameter steps_option{"steps", "Time steps", "10", Dimension::count, 1, 1 << 20};

class Halo final : public Plan {
public:
  Halo(const Options& options, const Resources& resources)
      : side_(*options.integer(side_option)), steps_(*options.integer(steps_option)), ranks_(resources.ranks) {
    if (ranks_ > side_) {
      throw InputError("{} ranks cannot share {} planes; raise --side", ranks_, side_);
    }
  }

  Rank ranks() const override { return ranks_; }

  /// What one rank does, lazily. The simulator keeps the clock.
  Stream<Operation> operations(Rank rank, int /*lane*/) const override {
    const Bytes face_bytes = side_ * side_ * Bytes{sizeof(double)};
    const double points = 1.0 * side_ * side_ * side_ / ranks_;
    for (std::int64_t step = 0; step < steps_; ++step) {
      for (Rank neighbour = rank - 1; neighbour <= rank + 1; neighbour += 2) {
        if (neighbour >= 0 && neighbour < ranks_) {
          co_yield op::Receive{.from = neighbour};
          co_yield op::Send{.to = neighbour, .bytes = face_bytes};
        }
      }
      co_yield op::Wait{};
      co_yield op::Compute{{.flops = 8 * points, .memory_bytes = 2 * sizeof(double) * points}};
    }
  }

  Options chosen() const override { return {{{"side", std::to_string(side_)}, {"steps", std::to_string(steps_)}}}; }

  FigureValues figures(const Outcome& outcome) const override { return {{"step_s", outcome.time / steps_}}; }

private:
  std::int64_t side_, steps_;
  Rank ranks_;
};

} // namespace

int main() {
  add_workload({.name = "halo",
                .summary = "A stencil with a halo exchange",
                .time_label = "all steps",
                .parameters = {&side_option, &steps_option},
                .figures = {{"step_s", "one step", Dimension::time}},
                .plan = [](const Options& options, const Resources& resources) {
                  return std::make_unique<Halo>(options, resources);
                }});
  try {
    for (const char* nodes : {"1", "4", "16"}) {
      const Result result = run({.workload = "halo", .options = {{{"platform", "generic"}, {"nodes", nodes}}}});
      fmt::print("{:>2} nodes: {} a step, {} messages, bound by {}\n", result.nodes,
                 format_quantity(result.figures.at("step_s"), Dimension::time), result.messages, result.bottleneck);
    }
  } catch (const InputError& error) {
    fmt::print(stderr, "halo: {}\n", error.what());
    return 2;
  }
}
