#include "tools/calibration/search.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace fabricast::calibration {
namespace {

constexpr int steps_before_thresholds = 2;
constexpr int most_steps = 8;
constexpr double most_refresh_cost = 1e8; // in messages, of the slopes that are found again in one descent
constexpr double slopes_per_row = 10;     // roughly
constexpr double independent_sizes = 8;   // neighbours on a log's curve share their errors
constexpr double worthwhile_loss = 0.5;
constexpr double least_reach = 0.3; // of a coordinate that no row has fixed: even a tight prior may be wrong

class Search {
public:
  Found found;

  Search(const std::vector<Unknown>& unknowns, Simulator& simulator) : stepper_(unknowns, simulator) {
    found.fit = stepper_.start();
  }

  void add_and_fit(const std::vector<Comparison>& rows, bool are_from_tables) {
    name_ = are_from_tables ? "fitting the run tables" : "fitting the logs";
    steps_ = 0;
    stepper_.stage = name_;
    find_deviations();
    add(rows, are_from_tables);
    stepper_.find_slopes(found.fit, std::vector<bool>(found.fit.rows.size()), deviations_);
    descend(steps_before_thresholds);
    const Point before = found.fit.point;
    for (std::size_t i = 0; i < before.size(); ++i) {
      const Unknown& unknown = stepper_.unknowns()[i];
      if (unknown.is_threshold() && unknown.held.empty() && !searched_thresholds_) {
        if (const std::optional<Bracket> bracket = find_threshold(found.fit, i, stepper_, deviations_)) {
          found.thresholds[i] = *bracket;
        }
      }
    }
    searched_thresholds_ = !found.thresholds.empty();
    descend(most_steps - steps_before_thresholds);
  }

private:
  Stepper stepper_;
  std::string name_;
  int steps_ = 0;
  bool searched_thresholds_ = false;
  std::vector<double> deviations_;

  /// What earlier rows have fixed needs no slope on later ones, unless they lean on it heavily.
  void find_deviations() {
    const Fit& fit = found.fit;
    deviations_.clear();
    const std::vector<Evidence> evidence =
        fit.rows.empty() ? std::vector<Evidence>() : evidence_of(fit.surrogate, fit.solution);
    for (std::size_t i = 0; i < fit.point.size(); ++i) {
      deviations_.push_back(fit.solution.is_fitted[i] ? 2 * evidence[i].deviation
                                                      : std::max(least_reach, fit.surrogate.variables[i].spread));
    }
  }

  void add(const std::vector<Comparison>& rows, bool are_from_tables) {
    Fit& fit = found.fit;
    const bool is_at_start = fit.rows.empty();
    std::vector<double> weights(rows.size(), 1);
    for (const std::vector<std::size_t>& curve : curves_of(rows)) {
      for (const std::size_t row : curve) {
        weights[row] = are_from_tables ? 1 : std::min(1.0, independent_sizes / static_cast<double>(curve.size()));
      }
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      fit.rows.push_back(rows[row]);
      fit.surrogate.rows.push_back({{}, rows[row].measurement.measured_s, weights[row], are_from_tables});
      fit.surrogate.rows.back().model.anchor(fit.solution.point, rows[row].simulated.time_s);
    }
    if (!is_at_start && !stepper_.simulate(fit)) {
      throw std::runtime_error("a run cannot be simulated with the values that the logs gave");
    }
  }

  /// The best point of the surrogate within `radius` of the fit's.
  Solution propose(double radius) const {
    const Fit& fit = found.fit;
    Surrogate near = fit.surrogate;
    for (std::size_t i = 0; i < near.variables.size(); ++i) {
      Surrogate::Variable& variable = near.variables[i];
      const double at = std::clamp(fit.solution.point[i], variable.least, variable.most);
      variable.least = std::max(variable.least, at - radius);
      variable.most = std::min(variable.most, at + radius);
    }
    return solve(near, fit.solution.point);
  }

  /// The rows that did not do what their models said, as far as the budget reaches.
  std::vector<bool> surprised_rows(const Fit& next, double& spent) const {
    std::vector<bool> stale;
    for (std::size_t row = 0; row < next.rows.size(); ++row) {
      const Surrogate::Row& before = found.fit.surrogate.rows[row];
      const Simulated& run = next.rows[row].simulated;
      const double surprise = std::abs(std::log(run.time_s / before.model.time_at(next.solution.point)));
      stale.push_back(surprise > next.solution.scatters[before.is_from_table ? 1 : 0] && spent < most_refresh_cost);
      spent += stale.back() ? slopes_per_row * run.cost : 0;
    }
    return stale;
  }

  /// After a step that failed, slopes halfway between those at its two ends lead to the bend between them.
  void learn_from(const Fit& failed) {
    Fit& fit = found.fit;
    for (std::size_t row = 0; row < fit.rows.size(); ++row) {
      LocalModel& model = fit.surrogate.rows[row].model;
      for (const LocalModel::Term& there : failed.surrogate.rows[row].model.terms) {
        auto here = std::ranges::find(model.terms, there.unknown, &LocalModel::Term::unknown);
        if (here == model.terms.end()) {
          here = model.terms.insert(here, {there.unknown, there.power, 0, there.share});
        }
        here->power = here->factor > 0 ? here->power : there.power;
        here->factor = (here->factor + (here->power == there.power ? there.factor : 0)) / 2;
      }
      model.anchor(fit.solution.point, fit.rows[row].simulated.time_s);
    }
  }

  void descend(int steps) {
    Fit& fit = found.fit;
    double radius = unlimited;
    double spent = 0;
    for (int step = 0; step < steps; ++step) {
      stepper_.stage = fmt::format("{}, step {} of at most {}", name_, ++steps_, most_steps);
      Fit next = fit;
      next.solution = propose(radius);
      next.point = stepper_.point_at(next.solution.point);
      const Scatters scatters = next.solution.scatters;
      const double loss = loss_of(fit.surrogate, fit.solution.point, scatters);
      const double gain = loss - loss_of(fit.surrogate, next.solution.point, scatters);
      if (next.solution.is_fitted == fit.solution.is_fitted && gain < worthwhile_loss + loss / 100) {
        fit.solution.scatters = scatters;
        return;
      }
      const bool ran = stepper_.simulate(next);
      // Values that go back to their starts may cost what the surrogate allowed them.
      const bool is_better =
          ran && loss_of(next.surrogate, next.solution.point, scatters) < loss + worthwhile_loss - std::min(gain, 0.0);
      if (ran && steps_ < most_steps) {
        stepper_.find_slopes(next, surprised_rows(next, spent), deviations_);
      }
      if (is_better) {
        fit = std::move(next);
        radius *= 2;
        continue;
      }
      radius = 0;
      for (std::size_t i = 0; i < fit.point.size(); ++i) {
        radius = std::max(radius, std::abs(next.solution.point[i] - fit.solution.point[i]) / 3);
      }
      if (ran) {
        learn_from(next);
      }
    }
  }
};

} // namespace

Found search(const std::vector<Unknown>& unknowns, const std::vector<Comparison>& rows,
             const std::vector<MeasurementFile>& files, Simulator& simulator) {
  Search search(unknowns, simulator);
  for (const bool from_tables : {false, true}) {
    std::vector<Comparison> some;
    std::ranges::copy_if(rows, std::back_inserter(some),
                         [&](const Comparison& row) { return files[row.file].is_run_table == from_tables; });
    if (!some.empty()) {
      search.add_and_fit(some, from_tables);
    }
  }
  return std::move(search.found);
}

} // namespace fabricast::calibration
