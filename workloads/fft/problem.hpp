#pragma once

#include "workloads/fft/layout.hpp"
#include "workloads/grid.hpp"

namespace fabricast::fft {

// Each follows the order of its option's choices.
enum class Transform { c2c, r2c };
enum class Decomposition { pencils, slabs, bricks };
enum class Exchange { alltoallv, alltoall, p2p, pipelined };
enum class Direction { both, forward };

/// The options of `fft`, read and checked.
struct Problem {
  Extent size{1, 1, 1};
  Transform transform = Transform::c2c;
  Precision precision = Precision::fp64;
  Decomposition decomposition = Decomposition::pencils;
  Exchange exchange = Exchange::alltoallv;
  Direction direction = Direction::both;
  Rank ranks = 1;
  std::optional<Grid> asked_grid;
  bool by_rows = false;                 // cuDecomp's rank order: the second exchange is the one among consecutive ranks
  std::optional<double> ns_per_element; // Ember's: it replaces all local work
  bool allocates_on_write = false;      // as a CPU's cache does: it reads a line before it overwrites it
  double footprint_bytes = 0;           // of the rank that holds most

  bool real() const { return transform == Transform::r2c; }
  bool collective() const { return exchange == Exchange::alltoallv || exchange == Exchange::alltoall; }
  int directions() const { return direction == Direction::both ? 2 : 1; }
  /// Memory traffic for each byte that is written to another array than the one being read.
  double write_passes() const { return allocates_on_write ? 2 : 1; }
  Bytes complex_bytes() const { return precision == Precision::fp64 ? 16 : 8; }
  /// The array after the transform along x, of which a real transform keeps half.
  Extent spectrum() const { return {real() ? size[0] / 2 + 1 : size[0], size[1], size[2]}; }
  /// The grid of the pencils. Slabs are pencils with a side of 1.
  Grid grid() const;

  std::string size_text() const;
  Options as_options() const;
};

const Parameters& parameters();
const Parameter& grid_parameter();

Problem read_problem(const Options& options, Rank ranks);

} // namespace fabricast::fft
