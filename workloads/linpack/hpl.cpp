#include "workloads/linpack/hpl.hpp"

#include "workloads/linpack/pivoted_lu.hpp"
#include "workloads/linpack/refinement.hpp"

namespace fabricast::linpack {
namespace {

constexpr Bytes element_bytes = 8;
constexpr std::int64_t cpu_nb = 256;      // the top of the range in HPL's tuning notes
constexpr std::int64_t gpu_nb = 512;      // rocHPL's usual choice
constexpr std::int64_t spilled_nb = 1024; // twice the arithmetic for each byte that crosses PCIe

std::unique_ptr<Plan> plan(const Options& options, const Resources& resources) {
  const auto usual_nb = [&resources](std::int64_t n, Rank ranks) {
    const bool fits = 1.0 * n * n * element_bytes / ranks <= resources.memory_bytes;
    return resources.device == Device::cpu ? cpu_nb : (fits ? gpu_nb : spilled_nb);
  };
  const Code code{.usual = {.pivots = true, .broadcast = Broadcast::modified_ring},
                  .usual_nb = usual_nb,
                  .matrix_element_bytes = element_bytes,
                  .panel_element_bytes = element_bytes,
                  .spills = true};
  const Problem problem = read_problem(options, resources, code);
  Method method = pivoted_lu(problem, {}, resources.device, spill_of(problem, code, resources));
  // The right-hand side goes through LU with the matrix, so only U is left to solve with.
  method.solve = [](const Matrix& matrix, Rank rank) { return triangular_solve(matrix, rank, -1, element_bytes); };
  return make_plan(problem, std::move(method), problem.as_options());
}

} // namespace

Workload hpl_workload() {
  return {.name = "hpl",
          .summary = "HPL 2.3, the TOP500's Linpack: LU with pivoting in FP64",
          .time_label = "LU and back substitution",
          .parameters = parameters(),
          .figures = {figures().front()},
          .plan = plan,
          .kernels = {KernelKind::gemm},
          .grid = &grid_parameter(),
          .input = &input_parameter()};
}

} // namespace fabricast::linpack
