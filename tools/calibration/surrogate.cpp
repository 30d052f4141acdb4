#include "tools/calibration/surrogate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include <Eigen/Cholesky>
#include <nlopt.h>

#include "tools/calibration/statistics.hpp"

namespace fabricast::calibration {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Indices = std::vector<std::size_t>;

constexpr double prior_degrees = 4;        // of a Student's t: a value is near its data sheet, or else may be far off
constexpr double telling_deviation = 0.5;  // of the prior's: a variable that the rows pin down so well is determined
constexpr double worthwhile_loss = 1;      // and one that they do not must gain this much to be moved
constexpr double worthwhile_twin_loss = 2; // more, as errors in the slopes can feign a difference
constexpr int most_evaluations = 400;

/// The logarithm of a model's time, which goes on as a straight line below its floor, and its derivative.
std::pair<double, double> log_time(Seconds sum, Seconds floor) {
  return sum > floor ? std::pair(std::log(sum), 1 / sum) : std::pair(std::log(floor) + sum / floor - 1, 1 / floor);
}

/// The exponentials of a point, which all rows share.
class Powers {
public:
  explicit Powers(const Coordinates& point) {
    for (const double coordinate : point) {
      values_.push_back({std::exp(-coordinate), std::exp(coordinate)});
    }
  }

  Seconds of(const LocalModel::Term& term) const { return term.factor * values_[term.unknown][term.power > 0 ? 1 : 0]; }
  Seconds sum(const LocalModel& model) const {
    Seconds sum = model.base;
    for (const LocalModel::Term& term : model.terms) {
      sum += of(term);
    }
    return sum;
  }

private:
  std::vector<std::array<double, 2>> values_;
};

double scatter_of(const Surrogate::Row& row, const Scatters& scatters) {
  return scatters[row.group];
}

/// Rows count by a soft L1 loss: as squares within their scatter, and beyond it with a pull that grows no more.
double loss_and_gradient(const Surrogate& problem, const Coordinates& point, const Scatters& scatters,
                         Coordinates& gradient) {
  const Powers powers(point);
  double loss = 0;
  gradient.resize(point.size());
  for (std::size_t i = 0; i < point.size(); ++i) {
    const double distance = (point[i] - problem.variables[i].start) / problem.variables[i].spread;
    loss += (prior_degrees + 1) / 2 * std::log1p(distance * distance / prior_degrees);
    gradient[i] = (prior_degrees + 1) * distance / (prior_degrees + distance * distance) / problem.variables[i].spread;
  }
  for (const Surrogate::Row& row : problem.rows) {
    const auto [logarithm, slope] = log_time(powers.sum(row.model) / row.measured, row.model.floor / row.measured);
    const double miss = logarithm / scatter_of(row, scatters);
    const double root = std::sqrt(1 + miss * miss);
    loss += row.weight * (root - 1);
    const double pull = row.weight * miss / root / scatter_of(row, scatters) * slope / row.measured;
    for (const LocalModel::Term& term : row.model.terms) {
      gradient[term.unknown] += pull * term.power * powers.of(term);
    }
  }
  return loss;
}

Indices fitted_of(const Solution& solution) {
  Indices fitted;
  for (std::size_t i = 0; i < solution.is_fitted.size(); ++i) {
    if (solution.is_fitted[i]) {
      fitted.push_back(i);
    }
  }
  return fitted;
}

double miss_of(const Surrogate::Row& row, const Coordinates& point) {
  return std::log(row.model.time_at(point) / row.measured);
}

/// From the median miss, which outliers do not move.
Scatters scatters_at(const Surrogate& problem, const Coordinates& point) {
  constexpr double deviations_per_median = 1.4826;
  std::vector<std::vector<double>> misses(problem.groups.size());
  for (const Surrogate::Row& row : problem.rows) {
    misses[row.group].push_back(std::abs(miss_of(row, point)));
  }
  Scatters scatters;
  for (const auto& [least, most] : problem.groups) {
    scatters.push_back(std::clamp(deviations_per_median * percentile(misses[scatters.size()], 0.5), least, most));
  }
  return scatters;
}

/// Each row's slopes, in units of its scatter and of each variable's spread. An outlier's count for less.
MatrixXd weighted_slopes(const Surrogate& problem, const Solution& solution) {
  const Powers powers(solution.point);
  MatrixXd slopes = MatrixXd::Zero(std::ssize(problem.rows), std::ssize(problem.variables));
  for (Index i = 0; i < slopes.rows(); ++i) {
    const Surrogate::Row& row = problem.rows[i];
    const double scatter = scatter_of(row, solution.scatters);
    const double weight = row.weight / std::hypot(1.0, miss_of(row, solution.point) / scatter);
    const double scale = std::sqrt(weight) / scatter * log_time(powers.sum(row.model), row.model.floor).second;
    for (const LocalModel::Term& term : row.model.terms) {
      slopes(i, static_cast<Index>(term.unknown)) =
          scale * term.power * powers.of(term) * problem.variables[term.unknown].spread;
    }
  }
  return slopes;
}

/// Of each variable, over that of its prior, with all the fitted ones free: Gauss and Newton's approximation.
std::vector<double> relative_deviations(const MatrixXd& slopes, const Indices& fitted) {
  const MatrixXd own = slopes(Eigen::all, fitted);
  const MatrixXd unit = MatrixXd::Identity(own.cols(), own.cols());
  const MatrixXd covariance = (own.transpose().lazyProduct(own) + unit).eval().llt().solve(unit);
  std::vector<double> deviations(slopes.cols(), 1);
  for (Index i = 0; i < own.cols(); ++i) {
    deviations[fitted[i]] = std::sqrt(covariance(i, i));
  }
  return deviations;
}

/// The other fitted variable whose slopes are most like this one's, if they are much alike.
std::optional<std::size_t> twin_of(std::size_t variable, const MatrixXd& slopes, const Indices& fitted) {
  const Eigen::VectorXd own = slopes.col(static_cast<Index>(variable));
  std::optional<std::size_t> twin;
  double closest = 0.95; // the cosine between them
  for (const std::size_t other : fitted) {
    const double cosine = std::abs(own.normalized().dot(slopes.col(static_cast<Index>(other)).normalized()));
    if (other != variable && cosine > closest && own.norm() > 1) {
      closest = cosine;
      twin = other;
    }
  }
  return twin;
}

/// Tries the fit without each variable that the rows leave loose, the least influential first.
void drop_undetermined(const Surrogate& problem, Solution& solution) {
  MatrixXd slopes = weighted_slopes(problem, solution);
  Indices order = fitted_of(solution);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    const double moved = std::abs(solution.point[i] - problem.variables[i].start) / problem.variables[i].spread;
    return slopes.col(static_cast<Index>(i)).norm() * (1 + moved);
  });
  for (const std::size_t i : order) {
    const bool has_twin = twin_of(i, slopes, fitted_of(solution)).has_value();
    if (!has_twin && relative_deviations(slopes, fitted_of(solution))[i] < telling_deviation) {
      continue;
    }
    Solution without = solution;
    without.is_fitted[i] = false;
    without.point[i] = problem.variables[i].start;
    without.point = refine(problem, without);
    if (loss_of(problem, without.point, solution.scatters) <
        loss_of(problem, solution.point, solution.scatters) + (has_twin ? worthwhile_twin_loss : worthwhile_loss)) {
      solution = std::move(without);
      slopes = weighted_slopes(problem, solution);
    }
  }
}

/// What NLopt's callback needs.
struct Descent {
  const Surrogate& problem;
  Solution at;
  Indices fitted;
  Coordinates gradient;

  static double objective(unsigned count, const double* coordinates, double* slopes, void* data) {
    Descent& self = *static_cast<Descent*>(data);
    for (unsigned i = 0; i < count; ++i) {
      self.at.point[self.fitted[i]] = coordinates[i];
    }
    const double loss = loss_and_gradient(self.problem, self.at.point, self.at.scatters, self.gradient);
    for (unsigned i = 0; slopes != nullptr && i < count; ++i) {
      slopes[i] = self.gradient[self.fitted[i]];
    }
    return loss;
  }
};

} // namespace

Seconds LocalModel::time_at(const Coordinates& point) const {
  Seconds sum = base;
  for (const Term& term : terms) {
    sum += term.factor * std::exp(term.power * point[term.unknown]);
  }
  return std::exp(log_time(sum, floor).first);
}

void LocalModel::anchor(const Coordinates& point, Seconds time) {
  base = 0;
  base = time - Powers(point).sum(*this);
  floor = time / 5;
}

double loss_of(const Surrogate& problem, const Coordinates& point, const Scatters& scatters) {
  Coordinates gradient;
  return loss_and_gradient(problem, point, scatters, gradient);
}

Coordinates refine(const Surrogate& problem, const Solution& from) {
  Descent descent{problem, from, fitted_of(from)};
  if (descent.fitted.empty()) {
    return from.point;
  }
  Coordinates least;
  Coordinates most;
  Coordinates best;
  for (const std::size_t i : descent.fitted) {
    least.push_back(problem.variables[i].least);
    most.push_back(problem.variables[i].most);
    best.push_back(std::clamp(from.point[i], least.back(), most.back()));
  }
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser(nlopt_create(NLOPT_LD_LBFGS, best.size()),
                                                                         nlopt_destroy);
  nlopt_set_lower_bounds(optimiser.get(), least.data());
  nlopt_set_upper_bounds(optimiser.get(), most.data());
  nlopt_set_min_objective(optimiser.get(), Descent::objective, &descent);
  nlopt_set_vector_storage(optimiser.get(), 20); // by default it clears 10 MB for every search
  nlopt_set_ftol_abs(optimiser.get(), 1e-5);
  nlopt_set_maxeval(optimiser.get(), most_evaluations);
  double loss = 0;
  // A line search that stalls near the minimum counts as a failure, and still leaves its best point.
  nlopt_optimize(optimiser.get(), best.data(), &loss);
  Descent::objective(best.size(), best.data(), nullptr, &descent);
  return descent.at.point;
}

Solution solve(const Surrogate& problem, const Coordinates& from) {
  Solution solution{from, std::vector<bool>(from.size())};
  std::ranges::transform(problem.groups, std::back_inserter(solution.scatters), &Surrogate::Group::least_scatter);
  for (const Surrogate::Row& row : problem.rows) {
    for (const LocalModel::Term& term : row.model.terms) {
      solution.is_fitted[term.unknown] = solution.is_fitted[term.unknown] || term.factor > 0;
    }
  }
  // The first pass trusts the rows most, which pulls a value out of its prior's hollow if it belongs far away.
  for (int pass = 0; pass < 2; ++pass) {
    solution.point = refine(problem, solution);
    solution.scatters = scatters_at(problem, solution.point);
  }
  solution.point = refine(problem, solution);
  drop_undetermined(problem, solution);
  return solution;
}

std::vector<Evidence> evidence_of(const Surrogate& problem, const Solution& solution) {
  constexpr double telling_row = 0.2; // of the slope of the row that tells most
  const MatrixXd slopes = weighted_slopes(problem, solution);
  const Indices fitted = fitted_of(solution);
  const std::vector<double> deviations = relative_deviations(slopes, fitted);
  std::vector<Evidence> all;
  for (std::size_t i = 0; i < deviations.size(); ++i) {
    const Eigen::VectorXd own = slopes.col(static_cast<Index>(i));
    Evidence evidence{deviations[i] * problem.variables[i].spread, twin_of(i, slopes, fitted)};
    const double largest = own.cwiseAbs().maxCoeff();
    for (Index row = 0; row < own.size(); ++row) {
      if (std::abs(own[row]) > telling_row * largest) {
        evidence.rows.push_back(row);
      }
    }
    std::ranges::stable_sort(evidence.rows, std::greater(),
                             [&](std::size_t row) { return std::abs(own[static_cast<Index>(row)]); });
    all.push_back(std::move(evidence));
  }
  return all;
}

} // namespace fabricast::calibration
