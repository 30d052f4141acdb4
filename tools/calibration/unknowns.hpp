#pragma once

#include <cmath>

#include "tools/calibration/comparison.hpp"

namespace fabricast::calibration {

/// A platform value that may be fitted. The search moves its coordinate: the logarithm of the value plus `offset`.
struct Unknown {
  const Key* key = nullptr;
  std::string scope;                // a class or a fabric; empty for a value of the whole machine
  std::string label;                // as `--set` takes it
  std::vector<std::string> classes; // that have it; empty for all
  std::string family;               // of a library's value: mpi or nccl
  double start = 0;                 // before the fit, in base units
  std::string held;                 // why it is not fitted; empty if it may be

  const Fitting& fitting() const { return key->parameter.fitting; }
  bool is_threshold() const { return fitting().kind == Fitting::Kind::threshold; }
  /// It gives a logarithm to a value that may be zero.
  double offset() const { return fitting().least == 0 ? fitting().most / 10 : 0; }
  double coordinate_of(double value) const { return std::log(value + offset()); }
  double value_at(double coordinate) const;
  /// As a file holds it, and so rounded.
  std::string text_of(double value) const;
  Assignment assignment(double value) const;

  bool applies_to(const Simulated& run) const;
  /// The part of a run's critical path that it bears on.
  double share_in(const Simulated& run) const;
};

/// Which values the user wants fitted.
struct Choice {
  std::vector<std::string> only; // keys; empty for all
  std::vector<std::string> held;
};

/// Marks the machine's values that may be fitted as assumed, so that each result tells how far it leans on them.
void mark_as_assumed(Description& machine);

/// Those of the classes and libraries that the rows ran on. Throws InputError if `choice` names another key.
std::vector<Unknown> unknowns_of(const Description& machine, const std::vector<Comparison>& rows, const Choice& choice);

/// The value of each unknown.
using Point = std::vector<double>;

/// For those that are not at their start.
std::vector<Assignment> changes_at(const std::vector<Unknown>& unknowns, const Point& point);

} // namespace fabricast::calibration
