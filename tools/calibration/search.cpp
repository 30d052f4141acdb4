#include "tools/calibration/search.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/calibration/hidden_limits.hpp"

namespace fabricast::calibration {
namespace {

constexpr int steps_before_thresholds = 2;
constexpr int most_log_steps = 5;
constexpr int most_table_steps = 8;
constexpr double least_log_surprise = 0.1;
constexpr double most_refresh_cost = 1e8; // in messages, of the slopes that are found again in one descent
constexpr double slopes_per_row = 10;     // roughly
constexpr double independent_sizes = 8;   // neighbours on a log's curve share their errors
constexpr double worthwhile_loss = 0.5;
constexpr double telling_gain = 0.02; // of the loss
constexpr double least_reach = 0.3;   // of a coordinate that no row has fixed: even a tight prior may be wrong

// Real runs repeat no better than 2%, so a closer fit is luck. A collective's time rests on an algorithm that its log
// does not name. A run table holds the jobs that the user cares about, so it keeps its pull even where it fits badly.
constexpr Surrogate::Group direct_logs{0.02, 1};
constexpr Surrogate::Group collective_logs{0.1, 1};
constexpr Surrogate::Group tables{0.02, 0.08};

class Search {
public:
  Found found;

  Search(const std::vector<Unknown>& unknowns, Simulator& simulator) : stepper_(unknowns, simulator) {
    found.fit = stepper_.start();
  }

  void add_and_fit(const std::vector<Comparison>& rows, bool are_from_tables) {
    name_ = are_from_tables ? "fitting the run tables" : "fitting the logs";
    steps_ = 0;
    most_steps_ = are_from_tables ? most_table_steps : most_log_steps;
    stepper_.stage = name_;
    const bool is_first = found.fit.rows.empty();
    find_deviations();
    add(rows, are_from_tables);
    stepper_.find_slopes(found.fit, std::vector<bool>(found.fit.rows.size()), deviations_);
    if (is_first) {
      find_hidden_limit(found.fit, stepper_, deviations_);
    }
    descend(steps_before_thresholds);
    for (std::size_t i = 0; is_first && i < stepper_.unknowns().size(); ++i) {
      const Unknown& unknown = stepper_.unknowns()[i];
      if (unknown.is_threshold() && unknown.held.empty()) {
        if (const std::optional<Bracket> bracket = find_threshold(found.fit, i, stepper_, deviations_)) {
          found.thresholds[i] = *bracket;
        }
      }
    }
    descend(most_steps_ - steps_);
  }

private:
  Stepper stepper_;
  std::string name_;
  int steps_ = 0;
  int most_steps_ = 0;
  std::map<std::string, std::size_t> groups_;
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

  std::size_t group_of(const Simulated& run, bool is_from_table) {
    const std::string name = is_from_table ? "" : fmt::format("{} {} {}", run.workload, run.family(), run.device);
    const auto [entry, is_new] = groups_.try_emplace(name, groups_.size());
    if (is_new) {
      const Surrogate::Group& of_logs = run.is_collective ? collective_logs : direct_logs;
      found.fit.surrogate.groups.push_back(is_from_table ? tables : of_logs);
      found.fit.solution.scatters.push_back(found.fit.surrogate.groups.back().least_scatter);
    }
    return entry->second;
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
      fit.surrogate.rows.push_back({{},
                                    rows[row].measurement.measured_s,
                                    weights[row],
                                    are_from_tables,
                                    group_of(rows[row].simulated, are_from_tables)});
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
      const double usual =
          std::max(next.solution.scatters[before.group], before.is_from_table ? 0 : least_log_surprise);
      stale.push_back(surprise > usual && spent < most_refresh_cost);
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
      stepper_.stage = fmt::format("{}, step {} of at most {}", name_, ++steps_, most_steps_);
      Fit next = fit;
      next.solution = propose(radius);
      next.point = stepper_.point_at(next.solution.point);
      const Scatters scatters = next.solution.scatters;
      const double loss = loss_of(fit.surrogate, fit.solution.point, scatters);
      const double gain = loss - loss_of(fit.surrogate, next.solution.point, scatters);
      if (next.solution.is_fitted == fit.solution.is_fitted && gain < worthwhile_loss + telling_gain * loss) {
        fit.solution.scatters = scatters;
        return;
      }
      const bool ran = stepper_.simulate(next);
      // Values that go back to their starts may cost what the surrogate allowed them.
      const bool is_better =
          ran && loss_of(next.surrogate, next.solution.point, scatters) < loss + worthwhile_loss - std::min(gain, 0.0);
      if (ran && steps_ < most_steps_) {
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
