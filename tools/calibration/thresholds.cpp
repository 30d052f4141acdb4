#include "tools/calibration/thresholds.hpp"

#include <algorithm>
#include <set>

namespace fabricast::calibration {
namespace {

using Indices = std::vector<std::size_t>;

constexpr double most_row_cost = set_up_cost + 200;
constexpr double telling_loss = 2;     // by which a threshold must beat another
constexpr double widest_bracket = 4.5; // as a ratio of sizes

double message_of(const Fit& fit, std::size_t row) {
  return static_cast<double>(fit.rows[row].simulated.largest_message);
}

/// The models of the rows on one side of the threshold, as they would be on the other. Rows that do not feel it, such
/// as those of another path, are left out.
std::map<std::size_t, LocalModel> across(const Fit& fit, std::size_t unknown, bool now_below, Stepper& stepper,
                                         const std::vector<double>& deviations) {
  const Unknown& threshold = stepper.unknowns()[unknown];
  const Fitting& bounds = threshold.fitting();
  Indices rows;
  for (std::size_t row = 0; row < fit.rows.size(); ++row) {
    const Simulated& run = fit.rows[row].simulated;
    const double size = message_of(fit, row);
    if (threshold.applies_to(run) && run.cost <= most_row_cost && size > bounds.least && size <= bounds.most &&
        (size <= fit.point[unknown]) == now_below) {
      rows.push_back(row);
    }
  }
  Fit other{fit.point, {}, {{}, fit.surrogate.variables}, fit.solution};
  other.point[unknown] = now_below ? bounds.least : bounds.most;
  const std::vector<Seconds> times = stepper.times_with(fit, rows, unknown, other.point[unknown]);
  Indices changed;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (times[i] > 0 && std::abs(times[i] / fit.rows[rows[i]].simulated.time_s - 1) > 1e-4) {
      changed.push_back(rows[i]);
      other.rows.push_back(fit.rows[rows[i]]);
      other.surrogate.rows.push_back(fit.surrogate.rows[rows[i]]);
      other.surrogate.rows.back().model = {};
    }
  }
  stepper.simulate(other);
  stepper.find_slopes(other, std::vector<bool>(changed.size()), deviations);
  std::map<std::size_t, LocalModel> models;
  for (std::size_t i = 0; i < changed.size(); ++i) {
    models[changed[i]] = other.surrogate.rows[i].model;
  }
  return models;
}

struct Candidate {
  double size = 0; // the largest below the threshold
  Surrogate surrogate;
  Coordinates point;
  double loss = 0;
};

Candidate try_size(const Fit& fit, std::size_t unknown, const std::map<std::size_t, LocalModel>& others, double size) {
  Candidate candidate{size, fit.surrogate};
  Solution from = fit.solution;
  for (const auto& [row, model] : others) {
    if ((message_of(fit, row) <= size) != (message_of(fit, row) <= fit.point[unknown])) {
      candidate.surrogate.rows[row].model = model;
    }
    for (const LocalModel* either : {&model, &fit.surrogate.rows[row].model}) {
      for (const LocalModel::Term& term : either->terms) {
        from.is_fitted[term.unknown] = true;
      }
    }
  }
  candidate.point = refine(candidate.surrogate, from);
  candidate.loss = loss_of(candidate.surrogate, candidate.point, from.scatters);
  return candidate;
}

/// A lead means less where the model misses anyway. An outlier counts as a plain miss.
double margin_at(const Fit& fit, const Candidate& best) {
  constexpr double plain_miss = 4; // in scatters
  constexpr double margin_per_miss = 0.06;
  double margin = telling_loss;
  for (const Surrogate::Row& row : best.surrogate.rows) {
    const double miss = std::abs(std::log(row.model.time_at(best.point) / row.measured));
    margin += margin_per_miss * row.weight * std::min(plain_miss, miss / fit.solution.scatters[row.group]);
  }
  return margin;
}

} // namespace

std::optional<Bracket> find_threshold(Fit& fit, std::size_t unknown, Stepper& stepper,
                                      const std::vector<double>& deviations) {
  std::map<std::size_t, LocalModel> others = across(fit, unknown, true, stepper, deviations);
  others.merge(across(fit, unknown, false, stepper, deviations));
  const Fitting& bounds = stepper.unknowns()[unknown].fitting();
  std::set<double> sizes = {bounds.least};
  Bracket bracket{bounds.most, bounds.least};
  for (const auto& [row, model] : others) {
    sizes.insert(message_of(fit, row));
    bracket.rows.push_back(row);
  }
  std::vector<Candidate> candidates;
  std::ranges::transform(sizes, std::back_inserter(candidates),
                         [&](double size) { return try_size(fit, unknown, others, size); });
  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::loss);
  const double margin = margin_at(fit, best);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (candidates[i].loss < best.loss + margin) {
      bracket.least = std::min(bracket.least, candidates[i].size);
      bracket.most = i + 1 < candidates.size() ? candidates[i + 1].size : bounds.most;
    }
  }
  const bool stays = fit.point[unknown] >= bracket.least && fit.point[unknown] < bracket.most;
  if (others.empty() || (stays && bracket.most > widest_bracket * bracket.least)) {
    return std::nullopt;
  }
  if (!stays) {
    Fit moved = fit;
    moved.surrogate = best.surrogate;
    moved.point[unknown] = best.size;
    if (!stepper.simulate(moved)) {
      return std::nullopt;
    }
    fit = std::move(moved);
  }
  return bracket;
}

} // namespace fabricast::calibration
