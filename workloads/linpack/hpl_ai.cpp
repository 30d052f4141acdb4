#include "workloads/linpack/hpl_ai.hpp"

#include <cmath>

#include "sim/replay.hpp"
#include "workloads/linpack/factorisation.hpp"
#include "workloads/linpack/pivoted_lu.hpp"
#include "workloads/linpack/refinement.hpp"

namespace fabricast::linpack {
namespace {

// Thick blocks make fast products, and many blocks for each rank keep the load even. 32 along each side of a rank's
// share gives the usual choices: rocHPL-MxP's 2560 at 32 GB, and the cap of 4096 on the largest GPUs.
constexpr double blocks_per_side = 32;
constexpr std::int64_t nb_multiple = 128; // whole tiles for matrix units
constexpr std::int64_t largest_open_nb = 4096;
constexpr Bytes open_chunk_bytes = 2 << 20; // rocHPL-MxP's
constexpr std::int64_t nvidia_nb = 1024;    // in NVIDIA's sample input for HPL-AI

constexpr Arithmetic nvidia_arithmetic{Precision::fp32, Precision::fp16, matrix_element_bytes};

enum class Variant { open, nvidia_2021 };

const Parameter variant_option =
    one_of("variant", "The open algorithm, or HPL's structure, which NVIDIA's closed release of 2021 seems to keep",
           {"open", "nvidia-2021"});
const Parameter corrections_option{
    "corrections", "Passes of iterative refinement after the first solve", "3", Dimension::count, 0, 50};

std::int64_t open_nb(std::int64_t n, Rank ranks) {
  const std::int64_t even = std::llround(n / (blocks_per_side * std::sqrt(ranks) * nb_multiple));
  return std::clamp(even * nb_multiple, nb_multiple, largest_open_nb);
}

Code open_code(bool under_nccl) {
  return {.usual = {.broadcast = under_nccl ? Broadcast::library : Broadcast::ring, .chunk_bytes = open_chunk_bytes},
          .usual_nb = open_nb,
          .matrix_element_bytes = matrix_element_bytes,
          .panel_element_bytes = panel_element_bytes};
}

Method open_method(const Problem& problem, Device device, bool under_nccl) {
  const Factorisation::Habits habits{.inverts = device == Device::gpu, .connects = under_nccl && !problem.staged};
  return {
      .factorise = [=](const Schedule& schedule) { return std::make_unique<Factorisation>(problem, schedule, habits); },
      .bytes_per_element = panel_element_bytes};
}

/// Its choices are those of NVIDIA's sample input. Its published runs show the rest: see docs/a100.md.
Code nvidia_code(bool has_nvlink) {
  return {.usual = {.pivots = true,
                    .broadcast = Broadcast::modified_two_rings,
                    .depth = 0,
                    .swap = Swap::long_message,
                    .panel = Device::gpu,
                    .staged = !has_nvlink},
          .usual_nb = [](std::int64_t /*n*/, Rank /*ranks*/) { return nvidia_nb; },
          .matrix_element_bytes = matrix_element_bytes,
          .panel_element_bytes = matrix_element_bytes};
}

Stream<Operation> refine(const Matrix& matrix, Rank rank, std::int64_t corrections) {
  for (std::int64_t pass = 0; pass <= corrections; ++pass) {
    co_yield refinement_pass(matrix, rank);
  }
}

std::unique_ptr<Plan> plan(const Options& options, const Resources& resources) {
  const auto variant = read_choice<Variant>(options, variant_option);
  const bool is_open = variant == Variant::open;
  const bool under_nccl = library_name(options, resources.device) == "nccl";
  const Problem problem =
      read_problem(options, resources, is_open ? open_code(under_nccl) : nvidia_code(resources.has_nvlink));
  Method method = is_open ? open_method(problem, resources.device, under_nccl)
                          : pivoted_lu(problem, nvidia_arithmetic, resources.device, {});
  const std::int64_t corrections = options.integer(corrections_option).value_or(0);
  method.solve = [corrections](const Matrix& matrix, Rank rank) { return refine(matrix, rank, corrections); };
  Options chosen = problem.as_options();
  chosen.values.insert({as_option(variant_option, variant), {corrections_option.name, std::to_string(corrections)}});
  return make_plan(problem, std::move(method), std::move(chosen));
}

} // namespace

Workload hpl_ai_workload() {
  Parameters all = parameters();
  all.insert(all.begin(), &variant_option);
  all.push_back(&corrections_option);
  return {.name = "hpl-ai",
          .summary = "HPL-AI (HPL-MxP): LU with FP16 panels, then iterative refinement",
          .time_label = "LU and refinement",
          .parameters = all,
          .figures = figures(),
          .plan = plan,
          .kernels = {KernelKind::gemm},
          .grid = &grid_parameter(),
          .input = &input_parameter()};
}

} // namespace fabricast::linpack
