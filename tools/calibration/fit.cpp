#include "tools/calibration/fit.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace fabricast::calibration {
namespace {

// A log's slope is found for each value that bears on this much of its critical path. Values of one cause then have
// slopes on the same rows, so that none seems free of another's side effects.
constexpr double least_log_share = 0.1;
// A table's runs are costly, so there a value must be loose enough to move the run by this much.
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

/// Runs of one kind go through the same code, so a value that some of them never touch is nothing to the others.
std::string kind_of(const Comparison& row) {
  const Simulated& run = row.simulated;
  return fmt::format("{} {} {} {} {} {}", run.workload, run.library, run.device, std::min(run.nodes, 3),
                     name_of(run.bottleneck() >= Cause::memory ? run.bottleneck() : Cause::latency),
                     fmt::join(row.measurement.job.settings, " "));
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

std::vector<Stepper::Probe> Stepper::wanted_probes(const Fit& fit, const std::vector<bool>& stale,
                                                   const std::vector<double>& deviations) const {
  std::vector<Probe> probes;
  for (std::size_t i = 0; i < unknowns_.size(); ++i) {
    const Unknown& unknown = unknowns_[i];
    const double reach = std::max(least_reach, deviations[i]);
    for (std::size_t row = 0; unknown.held.empty() && !unknown.is_threshold() && row < fit.rows.size(); ++row) {
      const Surrogate::Row& modelled = fit.surrogate.rows[row];
      const Comparison& compared = fit.rows[row];
      const double share = unknown.share_in(compared.simulated);
      const double least_share = modelled.is_from_table ? least_table_effect / reach : least_log_share;
      const auto term = std::ranges::find(modelled.model.terms, i, &LocalModel::Term::unknown);
      bool is_wanted = share >= least_share;
      if (term != modelled.model.terms.end()) {
        const double slope = term->factor * std::exp(term->power * fit.solution.point[i]) / compared.simulated.time_s;
        const bool had_effect = modelled.is_from_table ? slope >= least_share : slope > 0;
        is_wanted = stale[row] && (had_effect || (is_wanted && share > 1.5 * term->share));
      }
      if (is_wanted) {
        probes.push_back({i, row, probe_value(unknown, fit.point[i], compared.error() < 0), share});
      }
    }
  }
  return probes;
}

std::vector<bool> Stepper::run_probes(Fit& fit, const std::vector<Probe>& probes) {
  std::vector<bool> changed;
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
    changed.push_back(std::abs(answers[i].time_s / time - 1) > 1e-7);
  }
  return changed;
}

void Stepper::find_slopes(Fit& fit, const std::vector<bool>& stale, const std::vector<double>& deviations) {
  const auto pairing_of = [&](const Probe& probe) {
    // A table's rows differ in more than their size, so they are of no kind.
    return Pairing(probe.unknown, fit.surrogate.rows[probe.row].is_from_table ? "" : kind_of(fit.rows[probe.row]));
  };
  std::map<Pairing, std::vector<Probe>> pairings;
  for (const Probe& probe : wanted_probes(fit, stale, deviations)) {
    pairings[pairing_of(probe)].push_back(probe);
  }
  // The smallest and the largest run of a kind go first, as scouts.
  std::vector<Probe> scouts;
  for (auto& [pairing, probes] : pairings) {
    std::ranges::stable_sort(probes, {},
                             [&](const Probe& probe) { return fit.rows[probe.row].simulated.largest_message; });
    if (probes.size() > 2 && !pairing.second.empty() && !has_effect_.contains(pairing)) {
      scouts.insert(scouts.end(), {probes.front(), probes.back()});
      probes = {probes.begin() + 1, probes.end() - 1};
    }
  }
  const std::vector<bool> changed = run_probes(fit, scouts);
  for (std::size_t i = 0; i < scouts.size(); i += 2) {
    has_effect_[pairing_of(scouts[i])] = changed[i] || changed[i + 1];
  }
  std::vector<Probe> others;
  for (const auto& [pairing, probes] : pairings) {
    if (!has_effect_.contains(pairing) || has_effect_.at(pairing)) {
      others.insert(others.end(), probes.begin(), probes.end());
    }
  }
  std::ranges::stable_sort(others, {}, [](const Probe& probe) { return std::pair(probe.unknown, probe.value); });
  run_probes(fit, others);
}

} // namespace fabricast::calibration
