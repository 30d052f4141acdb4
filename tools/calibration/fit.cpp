#include "tools/calibration/fit.hpp"

#include <algorithm>

namespace fabricast::calibration {
namespace {

// A slope is found only if the value could move the row by this much.
constexpr double least_log_effect = 0.03;
constexpr double least_table_effect = 0.005;
constexpr double least_reach = 0.1; // of a coordinate, however well other rows have fixed it

/// Long, so that the change stands clear of a chaotic run's noise. It goes the way that the row is likely to want.
double probe_value(const Unknown& unknown, double value, bool wants_slower) {
  const Dimension dimension = unknown.key->parameter.dimension.value();
  const bool up_is_slower = dimension == Dimension::time || dimension <= Dimension::number;
  const double step =
      std::clamp(std::log(unknown.fitting().spread), 0.15, 0.5) * (up_is_slower == wants_slower ? 1 : -1);
  const double from = unknown.coordinate_of(value);
  const double wanted = unknown.value_at(from + step);
  const bool has_room = std::abs(unknown.coordinate_of(wanted) - from) > std::abs(step) / 2;
  return has_room ? wanted : unknown.value_at(from - step);
}

LocalModel::Term term_between(std::size_t unknown, double from, Seconds time, double to, Seconds other_time) {
  const int power = (other_time > time) == (to > from) ? 1 : -1;
  const bool has_effect = other_time > 0 && to != from && std::abs(other_time / time - 1) > 1e-4;
  return {unknown, power, has_effect ? (other_time - time) / (std::exp(power * to) - std::exp(power * from)) : 0};
}

} // namespace

Fit Stepper::start() const {
  Fit fit;
  for (const Unknown& unknown : unknowns_) {
    fit.point.push_back(unknown.start);
    const double start = unknown.held.empty() ? unknown.coordinate_of(unknown.start) : 0;
    const Fitting& fitting = unknown.fitting();
    // A threshold may lie anywhere within its bounds.
    fit.surrogate.variables.push_back({start, unknown.is_threshold() ? 1e3 : std::log(fitting.spread),
                                       unknown.coordinate_of(fitting.least), unknown.coordinate_of(fitting.most)});
  }
  fit.solution = {coordinates_of(fit.point), std::vector<bool>(unknowns_.size())};
  return fit;
}

Coordinates Stepper::coordinates_of(const Point& point) const {
  Coordinates coordinates;
  for (std::size_t i = 0; i < point.size(); ++i) {
    coordinates.push_back(unknowns_[i].held.empty() ? unknowns_[i].coordinate_of(point[i]) : 0);
  }
  return coordinates;
}

Point Stepper::point_at(const Coordinates& coordinates) const {
  Point point;
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    point.push_back(unknowns_[i].held.empty() ? unknowns_[i].value_at(coordinates[i]) : unknowns_[i].start);
  }
  return point;
}

bool Stepper::simulate(Fit& fit) {
  simulate_rows(fit.rows, simulator_, stage, changes_at(unknowns_, fit.point));
  fit.solution.point = coordinates_of(fit.point);
  for (std::size_t row = 0; row < fit.rows.size(); ++row) {
    fit.surrogate.rows[row].model.anchor(fit.solution.point, fit.rows[row].simulated.time_s);
  }
  return std::ranges::all_of(fit.rows, [](const Comparison& row) { return row.simulated.ran(); });
}

Trial Stepper::trial_with(const Fit& fit, std::size_t row, std::size_t unknown, double value) const {
  Point point = fit.point;
  point[unknown] = value;
  return {&fit.rows[row].measurement, changes_at(unknowns_, point), fit.rows[row].simulated.cost, false};
}

std::vector<Seconds> Stepper::times_with(const Fit& fit, const std::vector<std::size_t>& rows, std::size_t unknown,
                                         double value) {
  std::vector<Trial> trials;
  std::ranges::transform(rows, std::back_inserter(trials),
                         [&](std::size_t row) { return trial_with(fit, row, unknown, value); });
  std::vector<Seconds> times;
  std::ranges::transform(simulator_.run(trials, stage), std::back_inserter(times), &Simulated::time_s);
  return times;
}

void Stepper::find_slopes(Fit& fit, const std::vector<bool>& stale, const std::vector<double>& deviations) {
  struct Probe {
    std::size_t unknown, row;
    double value, share;
  };
  std::vector<Probe> probes;
  for (std::size_t i = 0; i < unknowns_.size(); ++i) {
    const Unknown& unknown = unknowns_[i];
    const double reach = std::max(least_reach, deviations[i]);
    for (std::size_t row = 0; unknown.held.empty() && !unknown.is_threshold() && row < fit.rows.size(); ++row) {
      Surrogate::Row& modelled = fit.surrogate.rows[row];
      const Comparison& compared = fit.rows[row];
      const double share = unknown.share_in(compared.simulated);
      const double least_effect = modelled.is_from_table ? least_table_effect : least_log_effect;
      const auto term = std::ranges::find(modelled.model.terms, i, &LocalModel::Term::unknown);
      bool is_wanted = share * reach >= least_effect;
      if (term != modelled.model.terms.end()) {
        const double slope = term->factor * std::exp(term->power * fit.solution.point[i]) / compared.simulated.time_s;
        is_wanted = stale[row] && (slope * reach >= least_effect || (is_wanted && share > 1.5 * term->share));
      }
      if (is_wanted) {
        probes.push_back({i, row, probe_value(unknown, fit.point[i], compared.error() < 0), share});
      }
    }
  }
  std::ranges::stable_sort(probes, {}, [](const Probe& probe) { return std::pair(probe.unknown, probe.value); });
  std::vector<Trial> trials;
  std::ranges::transform(probes, std::back_inserter(trials),
                         [&](const Probe& probe) { return trial_with(fit, probe.row, probe.unknown, probe.value); });
  const std::vector<Simulated> answers = simulator_.run(trials, stage);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const auto& [unknown, row, value, share] = probes[i];
    const Seconds time = fit.rows[row].simulated.time_s;
    LocalModel& model = fit.surrogate.rows[row].model;
    std::erase_if(model.terms,
                  [&, unknown = unknown](const LocalModel::Term& term) { return term.unknown == unknown; });
    model.terms.push_back(term_between(unknown, fit.solution.point[unknown], time,
                                       unknowns_[unknown].coordinate_of(value), answers[i].time_s));
    model.terms.back().share = share;
    model.anchor(fit.solution.point, time);
  }
}

} // namespace fabricast::calibration
