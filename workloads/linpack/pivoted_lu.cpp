#include "workloads/linpack/pivoted_lu.hpp"

#include <cmath>

#include "workloads/linpack/exchanges.hpp"

namespace fabricast::linpack {
namespace {

constexpr double cache_line_bytes = 64; // what touching one element of a row costs, as columns are contiguous
constexpr double panel_passes = 1.5;    // at each level of its recursion: half is read, half read and written
constexpr int launches_per_column = 2;  // to find the pivot, and to scale and eliminate
// A ring's sender blocks until its receiver next probes, which that does after each slice of NB columns.
constexpr double slices_lost = 0.5;
constexpr Bytes pivot_header_elements = 4;

enum LaneRole { updates, panels, host_share, streamed_in, streamed_out, all_lanes };
enum Tag : std::int32_t { pivot_tag = 1, swap_tag, panel_tag };

/// The channel on which a lane is told to take its next step is numbered like the lane.
enum Channel : std::int32_t { panel_done = all_lanes, spill_done };

class PivotedLu final : public Program {
public:
  PivotedLu(const Problem& problem, const Schedule& schedule, const Arithmetic& arithmetic, Device device,
            std::optional<Spill> spill)
      : problem_(problem),
        schedule_(schedule),
        arithmetic_(arithmetic),
        depth_(problem.grid.b > 1 ? problem.depth : 0),
        host_factors_(device == Device::gpu && problem.panel == Device::cpu),
        on_cpu_(device == Device::cpu),
        spill_(spill) {}

  Rank ranks() const override { return problem_.grid.ranks(); }
  int lanes() const override { return spill_ ? all_lanes : host_share; }

  Stream<Operation> operations(Rank rank, int lane) const override {
    const Cell cell = schedule_.matrix().cell_of(rank);
    if (lane == updates) {
      return computation(cell);
    }
    return lane == panels ? panel_traffic(cell) : spilled_work(cell, static_cast<LaneRole>(lane));
  }

private:
  /// At step k the owners bring panel k up to date and factor it. While it travels, all apply panel k - depth.
  Stream<Operation> computation(Cell cell) const {
    for (std::int64_t k = 0; k < schedule_.steps(); ++k) {
      const Step step = schedule_.step(cell, k);
      for (std::int64_t pending = std::max<std::int64_t>(0, k - depth_); step.forms_l && pending < k; ++pending) {
        const Step earlier = schedule_.step(cell, pending);
        co_yield apply(cell, earlier, step.width, {});
      }
      if (step.forms_l && !host_factors_) {
        co_yield factor(cell, step);
      }
      co_yield op::Signal{panels};
      if (waits_for_panel(step)) {
        co_yield op::Await{panel_done};
      }
      if (k >= depth_ && step.columns > 0) {
        const Step oldest = schedule_.step(cell, k - depth_);
        co_yield apply(cell, oldest, step.columns, split(oldest, step));
        if (on_cpu_ && !rolls_panels() && depth_ > 0 && oldest.rows > 0) {
          co_yield op::Compute{update(oldest, std::min(oldest.width, step.columns), slices_lost), Cause::packing};
        }
      }
      if (!waits_for_panel(step)) {
        co_yield op::Await{panel_done};
      }
    }
  }

  /// Swaps a panel's pivot rows in these columns, solves for their U, and updates what lies below.
  Stream<Operation> apply(Cell cell, Step panel, std::int64_t columns, Spill::Split spilled) const {
    const double u_bytes = 1.0 * panel.width * columns * arithmetic_.element_bytes;
    const double own_pivot_rows = 1.0 * panel.width / problem_.grid.a;
    co_yield op::Compute{{.memory_bytes = 2 * (u_bytes + own_pivot_rows * columns * cache_line_bytes)}, Cause::packing};
    co_yield swap(cell, panel, columns);
    co_yield op::Compute{{KernelKind::gemm, arithmetic_.panels, 1.0 * panel.width * panel.width * columns, 2 * u_bytes,
                          std::min<double>(panel.width, columns)}};
    const bool shared = spilled.on_host + spilled.streamed > 0;
    for (int lane = host_share; shared && lane < all_lanes; ++lane) {
      co_yield op::Signal{lane};
    }
    if (panel.rows > 0) {
      co_yield op::Compute{update(panel, columns - spilled.on_host)};
    }
    for (int lane = host_share; shared && lane < all_lanes; ++lane) {
      co_yield op::Await{spill_done};
    }
  }

  /// Pivots are taken to fall evenly on the rows of the grid.
  Stream<Operation> swap(const Cell& cell, const Step& panel, std::int64_t columns) const {
    const Line line{cell.down_column->members, cell.row, panel.owner_row, swap_tag, folds_rounds()};
    const Bytes bytes = panel.width * columns * arithmetic_.element_bytes;
    if (problem_.swap == Swap::long_message || (problem_.swap == Swap::mix && columns > problem_.swap_threshold)) {
      return spread_and_roll(line, bytes);
    }
    return binary_exchange(line, {.result_bytes = bytes, .part_bytes = bytes / line.size(), .parts_add_up = true}, 1);
  }

  /// The recursion halves the columns at each level, and the products of all levels together run like one that is
  /// width / levels thick.
  Stream<Operation> factor(Cell cell, Step step) const {
    const double width = step.width;
    const double levels = std::max(1.0, std::log2(width));
    const double rows = step.rows + (step.forms_u ? width : 0);
    const auto bytes = static_cast<Bytes>(rows * width * arithmetic_.element_bytes);
    if (host_factors_ && bytes > 0) {
      co_yield op::Copy{bytes, Device::cpu};
    }
    co_yield op::Compute{{.kind = KernelKind::gemm,
                          .precision = arithmetic_.panels,
                          .flops = (rows - (step.forms_u ? width / 3 : 0)) * width * width,
                          .memory_bytes = panel_passes * levels * rows * width * arithmetic_.element_bytes,
                          .shortest_side = width / levels,
                          .launches = launches_per_column * static_cast<std::int32_t>(step.width),
                          .on_host = host_factors_}};
    const Line line{cell.down_column->members, cell.row, step.owner_row, pivot_tag, folds_rounds()};
    const Load rows_sent{.result_bytes = (2 * step.width + pivot_header_elements) * arithmetic_.element_bytes,
                         .part_bytes = (step.width + pivot_header_elements) * arithmetic_.element_bytes};
    co_yield binary_exchange(line, rows_sent, static_cast<std::int32_t>(step.width));
    if (host_factors_ && bytes > 0) {
      co_yield op::Copy{bytes, Device::gpu};
    }
  }

  /// HPL probes for the panel between slices of its update, and passes it on as soon as it is there.
  Stream<Operation> panel_traffic(Cell cell) const {
    for (std::int64_t k = 0; k < schedule_.steps(); ++k) {
      const Step step = schedule_.step(cell, k);
      co_yield op::Await{panels};
      if (step.forms_l && host_factors_) {
        co_yield factor(cell, step);
      }
      if (problem_.grid.b > 1) {
        co_yield broadcast(cell, step);
      }
      co_yield op::Signal{panel_done, on_cpu_ && !waits_for_panel(step)};
    }
  }

  /// L, the diagonal block, the pivots and a status word.
  Stream<Operation> broadcast(const Cell& cell, const Step& step) const {
    const Bytes bytes = ((step.rows + step.width + 1) * step.width + 1) * arithmetic_.element_bytes;
    const Line line{cell.along_row->members, cell.column, step.owner_column, panel_tag, folds_rounds()};
    switch (problem_.broadcast) {
      case Broadcast::long_message:
        return spread_and_roll(line, bytes);
      case Broadcast::modified_long:
        return serve_next_then_roll(line, bytes);
      default:
        return only({.kind = CollectiveKind::bcast,
                     .communicator = cell.along_row,
                     .position = cell.column,
                     .root = step.owner_column,
                     .bytes = bytes,
                     .algorithm = problem_.broadcast_algorithm(),
                     .chunk_bytes = problem_.chunk_bytes});
    }
  }

  static Stream<Operation> only(op::Collective collective) { co_yield collective; }

  /// One of the three lanes that serve the columns on the host while the GPU multiplies.
  Stream<Operation> spilled_work(Cell cell, LaneRole lane) const {
    for (std::int64_t k = depth_; k < schedule_.steps(); ++k) {
      const Step oldest = schedule_.step(cell, k - depth_);
      const Spill::Split spilled = split(oldest, schedule_.step(cell, k));
      if (spilled.on_host + spilled.streamed == 0) {
        continue;
      }
      const auto streamed_bytes = static_cast<Bytes>(spilled.streamed * oldest.rows * arithmetic_.element_bytes);
      co_yield op::Await{lane};
      if (lane == host_share) {
        Kernel kernel = update(oldest, spilled.on_host);
        kernel.on_host = true;
        co_yield op::Compute{kernel};
      } else if (streamed_bytes > 0) {
        co_yield op::Copy{streamed_bytes, lane == streamed_in ? Device::gpu : Device::cpu};
      }
      co_yield op::Signal{spill_done};
    }
  }

  /// A host that factors the next panel has no time for the update.
  Spill::Split split(const Step& applied, const Step& current) const {
    const bool host_is_busy = host_factors_ && depth_ > 0 && current.forms_l;
    return spill_ ? spill_->split(applied.rows, current.columns, !host_is_busy) : Spill::Split{};
  }

  Kernel update(const Step& panel, double columns, double share_of_rows = 1) const {
    return product(share_of_rows * panel.rows, columns, panel.width, arithmetic_.update, arithmetic_.element_bytes,
                   arithmetic_.element_bytes);
  }

  /// HPL's long broadcasts do not probe: its source has that turned off. So a CPU's update cannot start before them.
  bool rolls_panels() const {
    return problem_.broadcast == Broadcast::long_message || problem_.broadcast == Broadcast::modified_long;
  }

  /// Before the update. The owner's sends block.
  bool waits_for_panel(const Step& step) const { return depth_ == 0 || (on_cpu_ && (step.forms_l || rolls_panels())); }

  bool folds_rounds() const { return problem_.detail != Detail::messages; }

  Problem problem_;
  Schedule schedule_;
  Arithmetic arithmetic_;
  int depth_; // with one column of ranks there is nothing to overlap
  bool host_factors_;
  bool on_cpu_; // the core that updates also passes the panels on
  std::optional<Spill> spill_;
};

} // namespace

Method pivoted_lu(const Problem& problem, const Arithmetic& arithmetic, Device device, std::optional<Spill> spill) {
  return {.factorise =
              [=](const Schedule& schedule) {
                return std::make_unique<PivotedLu>(problem, schedule, arithmetic, device, spill);
              },
          .bytes_per_element = std::log2(2 * problem.grid.a) * arithmetic.element_bytes};
}

} // namespace fabricast::linpack
