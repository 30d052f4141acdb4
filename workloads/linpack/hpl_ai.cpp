#include "workloads/linpack/hpl_ai.hpp"

#include <cmath>

#include "sim/replay.hpp"
#include "workloads/limits.hpp"
#include "workloads/linpack/factorisation.hpp"
#include "workloads/linpack/refinement.hpp"

namespace fabricast::linpack {
namespace {

constexpr std::int64_t largest_n = 100'000'000;
// HPL's tuning notes leave a fifth of a host's memory to the system; a GPU holds only its runtime and buffers besides.
constexpr double cpu_fill = 0.8;
constexpr double gpu_fill = 0.9;
constexpr double unstated_memory_bytes = 4e9; // for each rank, where the platform gives none

// Thick blocks make fast products, and many blocks for each rank keep the load even. 32 along each side of a rank's
// share gives the usual choices: rocHPL-MxP's 2560 at 32 GB, and the cap of 4096 on the largest GPUs.
constexpr double blocks_per_side = 32;
constexpr std::int64_t nb_multiple = 128; // whole tiles for matrix units
constexpr std::int64_t largest_default_nb = 4096;

// By the choices of --bcast.
constexpr std::string_view broadcast_names[] = {"ring", "modified-ring", "two-rings", "modified-two-rings",
                                                "long", "modified-long", ""};
constexpr std::size_t library_broadcast = 6;

const Parameter n_option{"n", "Order of the matrix; by default it fills 90% of GPU memory or 80% of host memory",
                         "",  Dimension::count,
                         1,   largest_n};
const Parameter nb_option{
    "nb", "Block size; by default a rank holds about 32 x 32 blocks, of 128 to 4096", "", Dimension::count, 1, 65536};
const Parameter grid_option{"grid", "PxQ: rows and columns of ranks; by default the squarest"};
const Parameter order_option{.name = "order",
                             .help = "Whether consecutive ranks form a row or a column of the grid",
                             .fallback = "row",
                             .choices = {"row", "column"}};
const Parameter bcast_option{
    .name = "bcast",
    .help =
        "HPL's ring (0), two rings (2) or long (4), each modified if 1 is added; by default the library's own with "
        "NCCL or --algorithm, else 0",
    .choices = {"0", "1", "2", "3", "4", "5", "library"}};
const Parameter chunk_option{
    "chunk", "Pieces in which the rings pass a panel on; 0 passes it whole", "2MiB", Dimension::size, 0, 1e12};
const Parameter depth_option{"depth", "Steps of look-ahead", "1", Dimension::count, 0, 8};
const Parameter corrections_option{
    "corrections", "Passes of iterative refinement after the first solve", "3", Dimension::count, 0, 50};

const Figure gflops_figure{"gflops", "overall rate, the benchmark's score", Dimension::speed, 1e9};
const Figure lu_time_figure{"lu_time_s", "LU alone", Dimension::time};
const Figure lu_gflops_figure{"lu_gflops", "LU rate", Dimension::speed, 1e9};

struct Settings {
  Grid grid;
  Order order = Order::row;
  std::size_t broadcast = 0;
  Bytes chunk_bytes = 0;
  int depth = 0;
  int corrections = 0;
  std::optional<std::int64_t> asked_nb;

  std::int64_t nb_for(std::int64_t n) const {
    const std::int64_t even = std::llround(n / (blocks_per_side * std::sqrt(grid.ranks()) * nb_multiple));
    return std::min(n, asked_nb.value_or(std::clamp(even * nb_multiple, nb_multiple, largest_default_nb)));
  }

  /// Of the first rank, which holds most: its share of the matrix, the panels in use and a diagonal block.
  double footprint_bytes(std::int64_t n) const {
    const std::int64_t nb = nb_for(n);
    const double rows = Deal{n, nb, grid.a}.held(0);
    const double columns = Deal{n, nb, grid.b}.held(0);
    return (rows * columns + 1.0 * nb * nb) * matrix_element_bytes +
           (depth + 1) * (rows + columns) * nb * panel_element_bytes;
  }

  /// The largest order that fits, in whole blocks where that fits too.
  std::int64_t n_within(double memory_bytes) const {
    const auto fits = [&](std::int64_t n) { return footprint_bytes(n) <= memory_bytes; };
    const std::int64_t n = largest_fitting(largest_n, fits);
    const std::int64_t whole = n > 0 ? n - n % nb_for(n) : 0;
    return whole > 0 && fits(whole) ? whole : n;
  }
};

Settings read_settings(const Options& options, const Resources& resources) {
  const bool left_to_library =
      library_name(options, resources.device) == "nccl" || options.values.contains("algorithm");
  return {read_grid(options, grid_option, resources.ranks).value_or(squarest_grid(resources.ranks)),
          read_choice<Order>(options, order_option),
          options.choice_index(bcast_option).value_or(left_to_library ? library_broadcast : 0),
          options.integer(chunk_option).value_or(0),
          static_cast<int>(options.integer(depth_option).value_or(0)),
          static_cast<int>(options.integer(corrections_option).value_or(0)),
          options.integer(nb_option)};
}

std::int64_t choose_n(const Options& options, const Settings& settings, const Resources& resources) {
  const double memory_bytes = resources.memory_bytes;
  std::optional<std::int64_t> n = options.integer(n_option);
  if (!n) {
    const double fill = resources.device == Device::gpu ? gpu_fill : cpu_fill;
    n = std::max<std::int64_t>(
        1, settings.n_within(fill * (memory_bytes == unlimited ? unstated_memory_bytes : memory_bytes)));
  }
  if (settings.footprint_bytes(*n) > memory_bytes) {
    const std::int64_t fitting = settings.n_within(memory_bytes);
    throw out_of_memory(fmt::format("--n {}", *n), settings.footprint_bytes(*n), memory_bytes,
                        fitting > 0 ? fmt::format("--n {}", fitting) : "");
  }
  return *n;
}

class HplAi final : public Plan {
public:
  HplAi(const Settings& settings, std::int64_t n)
      : settings_(settings),
        lu_{Matrix(n, settings.nb_for(n), settings.grid, settings.order), settings.depth,
            broadcast_names[settings.broadcast], settings.broadcast == library_broadcast ? 0 : settings.chunk_bytes} {
    // At each step every rank receives two panels; each row and column of the grid gets half the matrix in FP16.
    check_traffic(2.0 * ranks() * rows().blocks(), 1.0 * n * n * (settings.grid.a + settings.grid.b),
                  "use a larger --nb, a smaller --n or fewer ranks");
  }

  Rank ranks() const override { return settings_.grid.ranks(); }
  int lanes() const override { return 2; }

  Stream<Operation> operations(Rank rank, int lane) const override {
    return lane == 0 ? solve(rank) : lu_.broadcasts(rank);
  }

  /// A signal, a wait and an update at each step.
  std::int64_t length_hint() const override { return 3 * rows().blocks(); }

  Options chosen() const override {
    return {{{n_option.name, std::to_string(rows().n)},
             {nb_option.name, std::to_string(rows().nb)},
             {grid_option.name, settings_.grid.text()},
             as_option(order_option, settings_.order),
             as_option(bcast_option, settings_.broadcast),
             {chunk_option.name, std::to_string(lu_.chunk_bytes)},
             {depth_option.name, std::to_string(settings_.depth)},
             {corrections_option.name, std::to_string(settings_.corrections)}}};
  }

  FigureValues figures(const Outcome& outcome) const override {
    const double n = rows().n;
    const double flops = 2.0 / 3 * n * n * n + 1.5 * n * n;
    return {{gflops_figure.name, flops / outcome.time / gflops_figure.unit},
            {lu_time_figure.name, outcome.mark_time},
            {lu_gflops_figure.name, flops / outcome.mark_time / lu_gflops_figure.unit}};
  }

private:
  const Deal& rows() const { return lu_.matrix.rows(); }

  Stream<Operation> solve(Rank rank) const {
    for (Stream<Operation> part = lu_.computation(rank); const Operation* next = part.next();) {
      co_yield *next;
    }
    co_yield op::Mark{};
    for (int pass = 0; pass <= settings_.corrections; ++pass) {
      for (Stream<Operation> part = refinement_pass(lu_.matrix, rank); const Operation* next = part.next();) {
        co_yield *next;
      }
    }
  }

  Settings settings_;
  Factorisation lu_;
};

std::unique_ptr<Plan> plan(const Options& options, const Resources& resources) {
  const Settings settings = read_settings(options, resources);
  return std::make_unique<HplAi>(settings, choose_n(options, settings, resources));
}

} // namespace

Workload hpl_ai_workload() {
  return {.name = "hpl-ai",
          .summary = "HPL-AI (HPL-MxP): LU with FP16 panels, then iterative refinement",
          .time_label = "LU and refinement",
          .parameters = {&n_option, &nb_option, &grid_option, &order_option, &bcast_option, &chunk_option,
                         &depth_option, &corrections_option},
          .figures = {gflops_figure, lu_time_figure, lu_gflops_figure},
          .plan = plan,
          .kernels = {KernelKind::gemm},
          .grid = &grid_option};
}

} // namespace fabricast::linpack
