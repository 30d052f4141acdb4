#include "tools/calibration/interval.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "sim/errors.hpp"
#include "tools/calibration/statistics.hpp"
#include "tools/format/text.hpp"

namespace fabricast {
namespace {

// Errors are standard deviations of the logarithm of a time. docs/calibration.md gives the reasons for these.
/// Of the time under each Cause, when nothing was measured. Wire rates are known well, and software costs are not.
constexpr CauseShares unmeasured_errors = {0.25, 0.35, 0.5, 0.45, 0.5, 0.35, 0.35, 0.12, 0.15, 0.08, 0.3};
constexpr double pattern_error = 0.05;     // of a workload that was not measured, if its messages are known
constexpr double algorithm_error = 0.2;    // and if a library picks them
constexpr double error_per_doubling = 0.1; // of communication, beyond the largest job that was measured
constexpr double prior_runs = 2;           // with `pattern_error`; they keep a few lucky runs from promising too much

template <class IsMeasured>
double unmeasured_error(const Result& result, IsMeasured is_measured) {
  const CauseShares shares = cause_shares(result);
  double error = 0;
  for (std::size_t cause = 0; cause < shares.size(); ++cause) {
    error += is_measured(static_cast<Cause>(cause)) ? 0 : shares[cause] * unmeasured_errors[cause];
  }
  return error;
}

double workload_error(const Result& result) {
  return result.algorithms.empty() ? pattern_error : algorithm_error;
}

/// Student's, by Fisher's expansion: within 1% from three degrees of freedom.
double quantile_after(double runs) {
  const double z = normal_quantile;
  return z + (z * z * z + z) / (4 * runs) + (5 * std::pow(z, 5) + 16 * z * z * z + 3 * z) / (96 * runs * runs);
}

Interval around(const Result& result, double half_width, std::string basis) {
  return {result.time_s * std::exp(-half_width), result.time_s * std::exp(half_width), confidence, std::move(basis)};
}

FitRecord::Runs pooled(const std::vector<FitRecord::Runs>& groups) {
  FitRecord::Runs all;
  for (const FitRecord::Runs& runs : groups) {
    all.scatter += runs.count * runs.scatter * runs.scatter;
    all.count += runs.count;
    all.most_nodes = std::max(all.most_nodes, runs.most_nodes);
  }
  all.scatter = std::sqrt(all.scatter / all.count);
  return all;
}

} // namespace

CauseShares cause_shares(const Result& result) {
  CauseShares shares{};
  for (const TimeShare& part : result.critical_path) {
    shares.at(std::ranges::find(cause_names, part.name) - cause_names.begin()) =
        result.time_s > 0 ? part.time_s / result.time_s : 0;
  }
  return shares;
}

Interval data_sheet_interval(const Result& result) {
  const double error = std::hypot(unmeasured_error(result, [](Cause) { return false; }), workload_error(result));
  return around(result, normal_quantile * error, "data sheets alone, as nothing was measured on such ranks");
}

Interval fitted_interval(const FitRecord& record, const Result& result) {
  std::vector<FitRecord::Runs> on_device;
  std::ranges::copy_if(record.runs, std::back_inserter(on_device),
                       [&](const FitRecord::Runs& runs) { return runs.device == result.device; });
  const auto was_measured = [&](const std::string& name) {
    return std::ranges::any_of(record.classes, [&](const std::string& each) { return same_name(each, name); });
  };
  if (on_device.empty() || !std::ranges::all_of(result.classes, was_measured)) {
    return data_sheet_interval(result);
  }
  const auto own = std::ranges::find(on_device, result.workload, &FitRecord::Runs::workload);
  const bool is_known = own != on_device.end();
  const FitRecord::Runs runs = is_known ? *own : pooled(on_device);
  const double degrees = runs.count + prior_runs;
  const double scatter =
      std::sqrt((runs.count * runs.scatter * runs.scatter + prior_runs * pattern_error * pattern_error) / degrees);

  const CauseShares shares = cause_shares(result);
  const double local =
      shares[static_cast<std::size_t>(Cause::compute)] + shares[static_cast<std::size_t>(Cause::packing)];
  const double doublings = std::max(0.0, std::log2(1.0 * result.nodes / runs.most_nodes));
  const double unseen =
      std::hypot(unmeasured_error(result, [&](Cause cause) { return std::ranges::count(record.causes, cause) > 0; }),
                 is_known ? 0 : workload_error(result), error_per_doubling * doublings * (1 - local));
  return around(result, std::hypot(quantile_after(degrees) * scatter, normal_quantile * unseen),
                fmt::format("{} of {} on up to {}", counted(runs.count, "measurement"),
                            is_known ? result.workload : "other workloads", counted(runs.most_nodes, "node")));
}

} // namespace fabricast
