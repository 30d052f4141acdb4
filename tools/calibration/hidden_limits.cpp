#include "tools/calibration/hidden_limits.hpp"

#include <algorithm>

#include "tools/calibration/statistics.hpp"

namespace fabricast::calibration {
namespace {

using Indices = std::vector<std::size_t>;

constexpr double most_row_cost = 2 * set_up_cost;
constexpr double telling_slowdown = 1.2;
constexpr double probe_share = 0.125; // of the rate: little enough to make it the bottleneck
constexpr double telling_loss = 4;

bool is_of_arithmetic(const Unknown& unknown) {
  return unknown.key->bears_on == std::vector{Cause::compute} &&
         unknown.key->parameter.dimension == Dimension::fraction;
}

bool is_rate(const Unknown& unknown) {
  return unknown.held.empty() && unknown.fitting().least > 0 && unknown.family.empty() &&
         unknown.key->parameter.dimension != Dimension::time &&
         (is_of_arithmetic(unknown) ||
          std::ranges::any_of(unknown.key->bears_on, [](Cause cause) { return cause >= Cause::memory; }));
}

/// A link hides behind another link, and a kernel's arithmetic behind its memory traffic.
bool hides_in(const Fit& fit, std::size_t row, std::size_t index, const Unknown& unknown) {
  const Simulated& run = fit.rows[row].simulated;
  if (!is_of_arithmetic(unknown)) {
    return run.bottleneck() >= Cause::memory && unknown.share_in(run) == 0;
  }
  const auto is_its_slope = [&](const LocalModel::Term& term) { return term.unknown == index && term.factor > 0; };
  return run.bottleneck() == Cause::compute && unknown.share_in(run) > 0 &&
         std::ranges::none_of(fit.surrogate.rows[row].model.terms, is_its_slope);
}

/// The quick rows that something else limits.
Indices rows_hiding(const Fit& fit, std::size_t index, const Unknown& unknown, bool only_slow) {
  Indices rows;
  for (std::size_t row = 0; row < fit.rows.size(); ++row) {
    const Simulated& run = fit.rows[row].simulated;
    if (unknown.applies_to(run) && run.cost <= most_row_cost && hides_in(fit, row, index, unknown) &&
        (!only_slow || fit.rows[row].measurement.measured_s > telling_slowdown * run.time_s)) {
      rows.push_back(row);
    }
  }
  return rows;
}

/// By row, its time multiplied by the rate, for the rows that the rate can limit.
std::map<std::size_t, double> loads_on(const Fit& fit, std::size_t unknown, bool only_slow, Stepper& stepper) {
  const Unknown& limit = stepper.unknowns()[unknown];
  const Indices rows = rows_hiding(fit, unknown, limit, only_slow);
  const double rate = limit.value_at(limit.coordinate_of(fit.point[unknown] * probe_share));
  const std::vector<Seconds> times = stepper.times_with(fit, rows, unknown, rate);
  std::map<std::size_t, double> loads;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (times[i] > telling_slowdown * fit.rows[rows[i]].simulated.time_s) {
      loads[rows[i]] = times[i] * rate;
    }
  }
  return loads;
}

/// With the rate as low as the slow rows ask, and the limit of every row that would then feel it.
std::optional<Fit> limited_by(const Fit& fit, std::size_t unknown, Stepper& stepper) {
  std::vector<double> rates;
  for (const auto& [row, load] : loads_on(fit, unknown, true, stepper)) {
    rates.push_back(load / fit.rows[row].measurement.measured_s);
  }
  if (rates.empty()) {
    return std::nullopt;
  }
  Fit limited = fit;
  const Unknown& limit = stepper.unknowns()[unknown];
  limited.point[unknown] = limit.value_at(limit.coordinate_of(percentile(rates, 0.5)));
  limited.solution.point = stepper.coordinates_of(limited.point);
  for (const auto& [row, load] : loads_on(fit, unknown, false, stepper)) {
    if (const Seconds time = load / limited.point[unknown]; time > fit.rows[row].simulated.time_s) {
      LocalModel& model = limited.surrogate.rows[row].model = {.terms = {{unknown, -1, load, 1}}};
      model.anchor(limited.solution.point, time);
    }
  }
  return limited;
}

} // namespace

void find_hidden_limit(Fit& fit, Stepper& stepper, const std::vector<double>& deviations) {
  const Solution plain = solve(fit.surrogate, fit.solution.point);
  double to_beat = loss_of(fit.surrogate, plain.point, plain.scatters) - telling_loss;
  std::optional<Fit> best;
  for (std::size_t unknown = 0; unknown < fit.point.size(); ++unknown) {
    std::optional<Fit> limited =
        is_rate(stepper.unknowns()[unknown]) ? limited_by(fit, unknown, stepper) : std::nullopt;
    if (limited) {
      const Coordinates point = solve(limited->surrogate, limited->solution.point).point;
      if (const double loss = loss_of(limited->surrogate, point, plain.scatters); loss < to_beat) {
        to_beat = loss;
        best = std::move(limited);
      }
    }
  }
  if (best && stepper.simulate(*best)) {
    fit = std::move(*best);
    stepper.find_slopes(fit, std::vector<bool>(fit.rows.size()), deviations);
  }
}

} // namespace fabricast::calibration
