#pragma once

#include "tools/calibration/surrogate.hpp"
#include "tools/calibration/unknowns.hpp"

namespace fabricast::calibration {

/// A point of the search, with all that was simulated there.
struct Fit {
  Point point;
  std::vector<Comparison> rows;
  Surrogate surrogate; // a row for each of those, exact at the point
  Solution solution;   // at the point
};

/// Moves a fit from point to point, and keeps its local models true with as few simulations as it can.
class Stepper {
public:
  Stepper(const std::vector<Unknown>& unknowns, Simulator& simulator) : unknowns_(unknowns), simulator_(simulator) {}

  std::string stage; // for the progress line

  const std::vector<Unknown>& unknowns() const { return unknowns_; }
  /// With no rows, at the unknowns' starts.
  Fit start() const;
  Coordinates coordinates_of(const Point& point) const;
  Point point_at(const Coordinates& coordinates) const;

  /// Simulates the rows at the fit's point and anchors their models there. False if one cannot run at that point.
  bool simulate(Fit& fit);

  /// Finds the slopes that each row lacks and that could matter, and again those of the `stale` rows. `deviations`
  /// says how far each coordinate may yet move.
  void find_slopes(Fit& fit, const std::vector<bool>& stale, const std::vector<double>& deviations);

  /// Each row's time with one value changed; 0 where it cannot run.
  std::vector<Seconds> times_with(const Fit& fit, const std::vector<std::size_t>& rows, std::size_t unknown,
                                  double value);

private:
  struct Probe {
    std::size_t unknown = 0, row = 0;
    double value = 0, share = 0;
  };
  /// An unknown, and a kind of run.
  using Pairing = std::pair<std::size_t, std::string>;

  const std::vector<Unknown>& unknowns_;
  Simulator& simulator_;
  std::map<Pairing, bool> has_effect_; // where that is known

  std::vector<Probe> wanted_probes(const Fit& fit, const std::vector<bool>& stale,
                                   const std::vector<double>& deviations) const;
  /// Returns whether each changed the time at all.
  std::vector<bool> run_probes(Fit& fit, const std::vector<Probe>& probes);
  Trial trial_with(const Fit& fit, std::size_t row, std::size_t unknown, double value) const;
};

} // namespace fabricast::calibration
