#include "workloads/linpack/problem.hpp"

#include <cmath>

#include "sim/replay.hpp"
#include "workloads/limits.hpp"

namespace fabricast::linpack {
namespace {

constexpr std::int64_t largest_n = 100'000'000;
constexpr std::int64_t most_blocks = 250'000; // along a side; the triangular solves visit each
constexpr double quick_messages = 2e6;        // under a second of simulation
// HPL's tuning notes leave a fifth of a host's memory to the system; a GPU holds only its runtime and buffers besides.
constexpr double cpu_fill = 0.8;
constexpr double gpu_fill = 0.9;
constexpr double unstated_memory_bytes = 4e9; // for each rank, where the platform gives none

const Parameter n_option{"n", "Order of the matrix; by default it fills 90% of GPU memory or 80% of host memory",
                         "",  Dimension::count,
                         1,   largest_n};
const Parameter nb_option{"nb", "Block size; by default what suits the code and the device", "", Dimension::count, 1,
                          65536};
const Parameter grid_option{"grid", "PxQ: rows and columns of ranks; by default the squarest"};
const Parameter order_option =
    one_of("order", "Whether consecutive ranks form a row or a column of the grid", {"row", "column"});
const Parameter bcast_option{
    .name = "bcast",
    .help = "HPL's ring (0), two rings (2) or long (4), each modified if 1 is added, or the library's own",
    .choices = {"0", "1", "2", "3", "4", "5", "library"}};
const Parameter chunk_option{
    "chunk", "Pieces in which the rings pass a panel on; 0 passes it whole. By default 2MiB in the open HPL-AI, else 0",
    "",      Dimension::size,
    0,       1e12};
const Parameter depth_option{
    "depth", "Steps of look-ahead; by default 1, or 0 in NVIDIA's variant", "", Dimension::count, 0, 8};
const Parameter swap_option{.name = "swap",
                            .help = "With pivoting: rows move by binary exchange (0), long (1) or a mix of the two (2)",
                            .choices = {"0", "1", "2"}};
const Parameter threshold_option{
    "swap-threshold", "The mix is long for a rank with more columns than this", "64", Dimension::count, 0, largest_n};
const Parameter panel_option{.name = "panel",
                             .help = "With pivoting: whether a GPU rank factors its panels on the host or on the GPU",
                             .choices = {"cpu", "gpu"}};
const Parameter staging_option{.name = "staging",
                               .help =
                                   "Whether GPU buffers go to the library as they are, or are copied whole to the host "
                                   "and sent by MPI; by default the latter only in NVIDIA's variant without NVLink",
                               .choices = {"library", "host"}};
const Parameter detail_option{.name = "detail",
                              .help =
                                  "Simulate a sample of a long run's steps, every step, or also each of a step's equal "
                                  "rounds; by default the last if that is quick, else the first",
                              .choices = {"sampled", "steps", "messages"}};
const Parameter input_option{"input", "An HPL.dat: predict every combination in it"};

/// Sizes the matrix for the first rank, which holds most.
class Sizing {
public:
  Sizing(const Problem& problem, const Code& code, std::optional<std::int64_t> asked_nb)
      : problem_(problem), code_(code), asked_nb_(asked_nb) {}

  Problem of_order(std::int64_t n) const {
    Problem problem = problem_;
    problem.n = n;
    problem.nb = std::min(n, asked_nb_.value_or(code_.usual_nb(n, problem.grid.ranks())));
    return problem;
  }

  double footprint_bytes(std::int64_t n) const {
    const Problem problem = of_order(n);
    const double rows = Deal{n, problem.nb, problem.grid.a}.held(0);
    const double columns = Deal{n, problem.nb, problem.grid.b}.held(0);
    return rows * columns * code_.matrix_element_bytes + buffer_bytes(problem, code_);
  }

  /// The largest order that fits, in whole blocks where that fits too.
  std::int64_t n_within(double memory_bytes) const {
    const auto fits = [&](std::int64_t n) { return footprint_bytes(n) <= memory_bytes; };
    const std::int64_t n = largest_fitting(largest_n, fits);
    const std::int64_t whole = n > 0 ? n - n % of_order(n).nb : 0;
    return whole > 0 && fits(whole) ? whole : n;
  }

private:
  Problem problem_;
  const Code& code_;
  std::optional<std::int64_t> asked_nb_;
};

std::int64_t choose_n(const Options& options, const Sizing& sizing, const Resources& resources, const Code& code) {
  double memory_bytes = resources.memory_bytes;
  std::optional<std::int64_t> n = options.integer(n_option);
  if (!n) {
    const double fill = resources.device == Device::gpu ? gpu_fill : cpu_fill;
    n = std::max<std::int64_t>(
        1, sizing.n_within(fill * (memory_bytes == unlimited ? unstated_memory_bytes : memory_bytes)));
  }
  if (code.spills && resources.processor != nullptr && resources.processor->host) {
    memory_bytes += resources.processor->host->memory_bytes;
  }
  if (sizing.footprint_bytes(*n) > memory_bytes) {
    const std::int64_t fitting = sizing.n_within(memory_bytes);
    throw out_of_memory(fmt::format("--n {}", *n), sizing.footprint_bytes(*n), memory_bytes,
                        fitting > 0 ? fmt::format("--n {}", fitting) : "");
  }
  return *n;
}

} // namespace

std::string_view Problem::broadcast_algorithm() const {
  constexpr std::string_view names[] = {"ring", "modified-ring", "two-rings", "modified-two-rings",
                                        "long", "modified-long", ""};
  return names[static_cast<std::size_t>(broadcast)];
}

double Problem::posts_per_step() const {
  if (!pivots) {
    return 2;
  }
  const double stages = std::log2(2 * grid.a);
  const bool rolls_panels = broadcast == Broadcast::long_message || broadcast == Broadcast::modified_long;
  const double equal_rounds =
      stages * nb / grid.b + (swap == Swap::binary_exchange ? 0 : grid.a) + (rolls_panels ? grid.b : 0);
  return stages + 1 + (detail == Detail::messages ? equal_rounds : 0);
}

Options Problem::as_options() const {
  Options options{{{n_option.name, std::to_string(n)},
                   {nb_option.name, std::to_string(nb)},
                   {grid_option.name, grid.text()},
                   as_option(order_option, order),
                   as_option(bcast_option, broadcast),
                   {chunk_option.name, std::to_string(chunk_bytes)},
                   {depth_option.name, std::to_string(depth)},
                   as_option(staging_option, staged),
                   as_option(detail_option, detail)}};
  if (pivots) {
    options.values.insert({as_option(swap_option, swap),
                           {threshold_option.name, std::to_string(swap_threshold)},
                           as_option(panel_option, panel)});
  }
  return options;
}

double buffer_bytes(const Problem& problem, const Code& code) {
  const std::int64_t nb = problem.nb;
  const double sides = Deal{problem.n, nb, problem.grid.a}.held(0) + Deal{problem.n, nb, problem.grid.b}.held(0);
  return 1.0 * nb * nb * code.matrix_element_bytes + (problem.depth + 1) * sides * nb * code.panel_element_bytes;
}

const Parameters& parameters() {
  static const Parameters all = {&n_option,       &nb_option,     &grid_option, &order_option,     &bcast_option,
                                 &chunk_option,   &depth_option,  &swap_option, &threshold_option, &panel_option,
                                 &staging_option, &detail_option, &input_option};
  return all;
}

const Parameter& grid_parameter() {
  return grid_option;
}

const Parameter& input_parameter() {
  return input_option;
}

Problem read_problem(const Options& options, const Resources& resources, const Code& code) {
  Problem problem = code.usual;
  problem.grid = read_grid(options, grid_option, resources.ranks).value_or(squarest_grid(resources.ranks));
  problem.order = read_choice<Order>(options, order_option);
  problem.broadcast = options.choice<Broadcast>(bcast_option)
                          .value_or(options.values.contains("algorithm") ? Broadcast::library : problem.broadcast);
  problem.chunk_bytes =
      problem.broadcast == Broadcast::library ? 0 : options.integer(chunk_option).value_or(problem.chunk_bytes);
  problem.depth = static_cast<int>(options.integer(depth_option).value_or(problem.depth));
  problem.swap = options.choice<Swap>(swap_option).value_or(problem.swap);
  problem.swap_threshold = options.integer(threshold_option).value_or(0);
  problem.panel =
      options.choice<Device>(panel_option).value_or(resources.device == Device::gpu ? problem.panel : Device::cpu);
  const bool asks_for_nccl = options.values.contains("library") && library_name(options, resources.device) == "nccl";
  problem.staged = options.choice<bool>(staging_option)
                       .value_or(problem.staged && resources.device == Device::gpu && !asks_for_nccl);
  if (resources.device != Device::gpu && (problem.staged || problem.panel == Device::gpu)) {
    throw InputError("{} needs ranks on GPUs; use --device gpu on a class that has them",
                     problem.staged ? "--staging host" : "--panel gpu");
  }
  if (problem.staged && asks_for_nccl) {
    throw InputError("--staging host sends host buffers, which NCCL cannot; use --library openmpi or mpich");
  }
  const Sizing sizing(problem, code, options.integer(nb_option));
  problem = sizing.of_order(choose_n(options, sizing, resources, code));
  if (problem.n > most_blocks * problem.nb) {
    throw InputError("--n {} has more than {} blocks of {} along a side; use a larger --nb", problem.n, most_blocks,
                     problem.nb);
  }
  problem.detail = Detail::messages;
  const bool is_quick = problem.posts_per_step() * problem.grid.ranks() * problem.n / problem.nb <= quick_messages;
  problem.detail = options.choice<Detail>(detail_option).value_or(is_quick ? Detail::messages : Detail::sampled);
  return problem;
}

} // namespace fabricast::linpack
