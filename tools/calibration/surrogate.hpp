#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sim/units.hpp"

namespace fabricast::calibration {

using Coordinates = std::vector<double>;

/// A row's time near one point. Each term grows with a value, as with a latency, or with its inverse, as with a rate.
/// That is exact until a bottleneck moves, so a few simulations are enough for long steps.
struct LocalModel {
  struct Term {
    std::size_t unknown = 0;
    int power = 1;
    Seconds factor = 0; // of exp(power * coordinate)
    double share = 0;   // of the critical path that the unknown bore on when this was found
  };

  Seconds base = 0;
  Seconds floor = 0; // terms that overlap could promise less than no time; below this they fade
  std::vector<Term> terms;

  Seconds time_at(const Coordinates& point) const;
  /// Makes it exact at a point.
  void anchor(const Coordinates& point, Seconds time);
};

/// The fit with the simulator replaced by local models, on which an optimiser can take thousands of steps.
struct Surrogate {
  struct Row {
    LocalModel model;
    Seconds measured = 0;
    double weight = 1;
    bool is_from_table = false;
    std::size_t group = 0;
  };
  /// Rows that the model describes about equally well. How well is found within these bounds, so that a benchmark that
  /// it describes badly cannot spoil a value that another measures directly.
  struct Group {
    double least_scatter = 0, most_scatter = 0;
  };
  struct Variable {
    double start = 0;
    double spread = 1; // of the prior, in the coordinate
    double least = 0, most = 0;
  };

  std::vector<Row> rows;
  std::vector<Variable> variables;
  std::vector<Group> groups;
};

/// How far the rows of each group are expected to miss.
using Scatters = std::vector<double>;

struct Solution {
  Coordinates point;
  std::vector<bool> is_fitted; // else the data cannot determine it, and it is at its start
  Scatters scatters;
};

/// The robust loss of the rows, plus that of the variables' distance from their starts.
double loss_of(const Surrogate& problem, const Coordinates& point, const Scatters& scatters);

/// Minimises the loss from `from`, and puts back to their starts the variables that the rows cannot determine.
Solution solve(const Surrogate& problem, const Coordinates& from);

/// Minimises it again over the same variables.
Coordinates refine(const Surrogate& problem, const Solution& from);

/// What the rows say about one variable.
struct Evidence {
  double deviation = 0;            // standard, of its coordinate, with the undetermined variables at their starts
  std::optional<std::size_t> twin; // a fitted variable whose effect is much like its own
  std::vector<std::size_t> rows;   // that depend on it, the most telling first
};
std::vector<Evidence> evidence_of(const Surrogate& problem, const Solution& solution);

} // namespace fabricast::calibration
