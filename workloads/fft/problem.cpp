#include "workloads/fft/problem.hpp"

#include <fmt/format.h>

#include "sim/errors.hpp"
#include "workloads/workload.hpp"

namespace fabricast::fft {
namespace {

constexpr std::int64_t longest_axis = std::int64_t{1} << 30;
constexpr double most_points = 0x1p48; // 65536 cubed; byte counts then stay well inside 63 bits

const Parameter size_option{"size", "Points along each axis: N for a cube, or XxYxZ", "256"};
const Parameter transform_option = one_of("transform", "Complex or real input", {"c2c", "r2c"});
const Parameter precision_option = one_of("precision", "Of the numbers", {"double", "single"});
const Parameter layout_option =
    one_of("layout", "How the array is cut; bricks is heFFTe's sequence", {"pencils", "slabs", "bricks"});
const Parameter grid_option{
    "grid", "AxB: exchange among A consecutive ranks, then among B ranks at stride A; by default the squarest"};
const Parameter order_option =
    one_of("order", "With row, the B ranks are consecutive and the A at stride B: --grid is then cuDecomp's pdims",
           {"column", "row"});
const Parameter np_row_option{
    "np-row", "Ember's npRow: the A of the grid, with B following from the ranks", "", Dimension::count, 1, most_ranks};
const Parameter element_time_option{
    "ns-per-element",
    "Ember's nsPerElement: each stage takes this for each point, packing is free, and a barrier ends each direction",
    "",
    Dimension::number,
    0,
    1e9};
const Parameter exchange_option =
    one_of("exchange", "How data moves between layouts", {"alltoallv", "alltoall", "p2p", "pipelined"});
const Parameter direction_option = one_of("direction", "Forward and backward, or forward only", {"both", "forward"});

Extent read_size(const Options& options) {
  std::vector<std::int64_t> sides = read_sides(options, size_option, longest_axis);
  if (sides.size() == 1) {
    sides = {sides[0], sides[0], sides[0]};
  }
  if (sides.size() != 3) {
    throw InputError("--size: give one side or three, like 150 or 512x256x128; a plane is 512x256x1");
  }
  if (1.0 * sides[0] * sides[1] * sides[2] > most_points) {
    throw InputError("--size {} has too many points; the limit is those of --size 65536", fmt::join(sides, "x"));
  }
  return {sides[0], sides[1], sides[2]};
}

std::optional<Grid> read_asked_grid(const Options& options, Rank ranks) {
  const std::optional<Grid> grid = read_grid(options, grid_option, ranks);
  const auto a = static_cast<Rank>(options.integer(np_row_option).value_or(0));
  if (a == 0) {
    return grid;
  }
  if (ranks % a != 0) {
    throw InputError("--np-row {} does not divide the job's {} ranks; {} would", a, ranks, squarest_grid(ranks).a);
  }
  if (grid && grid->a != a) {
    throw InputError("--np-row {} is not the first side of --grid {}; leave one out", a, grid->text());
  }
  return Grid{a, ranks / a};
}

} // namespace

const Parameters& parameters() {
  static const Parameters all = {&size_option,   &transform_option,   &precision_option, &layout_option,
                                 &grid_option,   &order_option,       &exchange_option,  &direction_option,
                                 &np_row_option, &element_time_option};
  return all;
}

const Parameter& grid_parameter() {
  return grid_option;
}

Problem read_problem(const Options& options, Rank ranks) {
  const Problem problem{read_size(options),
                        read_choice<Transform>(options, transform_option),
                        read_choice<Precision>(options, precision_option),
                        read_choice<Decomposition>(options, layout_option),
                        read_choice<Exchange>(options, exchange_option),
                        read_choice<Direction>(options, direction_option),
                        ranks,
                        read_asked_grid(options, ranks),
                        read_choice<bool>(options, order_option),
                        options.number(element_time_option)};
  if (problem.decomposition == Decomposition::bricks && (problem.by_rows || problem.ns_per_element)) {
    throw InputError("--order row and --ns-per-element are for pencils and slabs; --layout bricks follows heFFTe");
  }
  const Grid grid = problem.grid();
  if (problem.decomposition == Decomposition::slabs && grid.a != 1 && grid.b != 1) {
    throw InputError("--grid {} makes pencils; for --layout slabs use 1x{}, or leave it out", grid.text(), ranks);
  }
  return problem;
}

Grid Problem::grid() const {
  if (asked_grid) {
    return *asked_grid;
  }
  switch (decomposition) {
    case Decomposition::slabs:
      return {1, ranks};
    case Decomposition::bricks: // fitted to each axis in turn
      return squarest_grid(ranks);
    default:
      return fitting_grid(squarest_grid(ranks), std::min(spectrum()[0], size[1]), std::min(size[1], size[2]));
  }
}

std::string Problem::size_text() const {
  const bool cube = size[0] == size[1] && size[1] == size[2];
  return cube ? std::to_string(size[0]) : fmt::format("{}", fmt::join(size, "x"));
}

Options Problem::as_options() const {
  Options options{{{size_option.name, size_text()},
                   as_option(transform_option, transform),
                   as_option(precision_option, precision),
                   as_option(layout_option, decomposition),
                   {grid_option.name, grid().text()},
                   as_option(exchange_option, exchange),
                   as_option(direction_option, direction),
                   as_option(order_option, by_rows)}};
  if (ns_per_element) {
    options.values[element_time_option.name] = fmt::format("{}", *ns_per_element);
  }
  return options;
}

} // namespace fabricast::fft
