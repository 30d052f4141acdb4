#pragma once

#include "workloads/linpack/matrix.hpp"
#include "workloads/workload.hpp"

namespace fabricast::linpack {

// Each follows the order of its option's choices.
enum class Broadcast { ring, modified_ring, two_rings, modified_two_rings, long_message, modified_long, library };
enum class Swap { binary_exchange, long_message, mix };
enum class Detail { sampled, steps, messages };

/// The options that `hpl` and `hpl-ai` share, read and checked.
struct Problem {
  bool pivots = false; // it has HPL's structure
  std::int64_t n = 1, nb = 1;
  Grid grid;
  Order order = Order::row;
  Broadcast broadcast = Broadcast::ring;
  Bytes chunk_bytes = 0;
  int depth = 1; // how many steps the panels run ahead of the trailing update
  Swap swap = Swap::mix;
  std::int64_t swap_threshold = 0;
  Device panel = Device::cpu; // where a GPU rank factors its panels
  bool staged = false;        // messages between GPUs are copied whole to the host, sent, and copied back
  Detail detail = Detail::sampled;

  /// Empty for the library's choice.
  std::string_view broadcast_algorithm() const;
  /// About how many messages are simulated for each rank in one step.
  double posts_per_step() const;
  Options as_options() const;
};

/// What tells one code from another before it runs: its use of memory, and what its users usually choose.
struct Code {
  Problem usual;
  /// For a matrix of order n on this many ranks.
  std::function<std::int64_t(std::int64_t n, Rank ranks)> usual_nb;
  Bytes matrix_element_bytes = 0, panel_element_bytes = 0;
  bool spills = false; // what a GPU cannot hold stays on its host
};

/// What a rank needs beside its share of the matrix: the panels in use and a diagonal block.
double buffer_bytes(const Problem& problem, const Code& code);

const Parameters& parameters();
const Parameter& grid_parameter();
const Parameter& input_parameter();

/// Refuses a matrix that does not fit, naming one that does.
Problem read_problem(const Options& options, const Resources& resources, const Code& code);

} // namespace fabricast::linpack
