#include "tools/calibration/account.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "tools/calibration/statistics.hpp"
#include "tools/format/text.hpp"

namespace fabricast::calibration {
namespace {

constexpr double spreads_to_flag = 3; // below a rated value's start
constexpr double telling_share = 0.2; // of some row's critical path, for a cause to count as measured
constexpr std::size_t few_rows = 24;  // with more, one row's own pull on the fit is negligible

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) {
    items.push_back(item);
  }
}

std::vector<std::string> sources_of(const std::vector<std::size_t>& rows, const Fit& fit,
                                    const std::vector<MeasurementFile>& files) {
  std::vector<std::string> names;
  for (const std::size_t row : rows) {
    add_once(names, std::filesystem::path(files[fit.rows[row].file].path).filename().string());
  }
  return names;
}

std::vector<std::size_t> rows_probed_for(std::size_t unknown, const Fit& fit) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < fit.rows.size(); ++row) {
    if (std::ranges::count(fit.surrogate.rows[row].model.terms, unknown, &LocalModel::Term::unknown) > 0) {
      rows.push_back(row);
    }
  }
  return rows;
}

void describe_fitted(const Unknown& unknown, double deviation, FittedValue& value) {
  const Fitting& fitting = unknown.fitting();
  const double at = unknown.coordinate_of(value.number);
  value.low = unknown.text_of(unknown.value_at(at - normal_quantile * deviation));
  value.high = unknown.text_of(unknown.value_at(at + normal_quantile * deviation));
  value.uncertainty = deviation * (value.number > 0 ? 1 + unknown.offset() / value.number : 1);
  value.far_below =
      fitting.kind == Fitting::Kind::rated &&
      std::exp(at + normal_quantile * deviation) < unknown.start / std::pow(fitting.spread, spreads_to_flag);
  if (value.far_below) {
    value.note = fmt::format("far below its data sheet: {} of what a healthy part reaches",
                             percent(value.number / unknown.start));
  } else if (value.value == unknown.text_of(fitting.least) || value.value == unknown.text_of(fitting.most)) {
    value.note = "at its physical bound";
  }
}

/// The error of a row's prediction, had the fit not seen it.
double miss_when_left_out(const Fit& fit, std::size_t row) {
  Surrogate without = fit.surrogate;
  without.rows[row].weight = 0;
  const Surrogate::Row& left_out = without.rows[row];
  return std::log(left_out.model.time_at(refine(without, fit.solution)) / left_out.measured);
}

/// The worst tenth counts as no worse than the 90th percentile, which is all that an interval speaks of.
double scatter_of(const Fit& fit, const std::vector<std::size_t>& rows) {
  std::vector<double> misses;
  misses.reserve(rows.size());
  for (const std::size_t row : rows) {
    misses.push_back(
        std::abs(rows.size() <= few_rows ? miss_when_left_out(fit, row) : std::log1p(fit.rows[row].error())));
  }
  const double cap = percentile(misses, 0.9);
  double squares = 0;
  for (const double miss : misses) {
    squares += std::pow(std::min(miss, cap), 2);
  }
  return std::max(std::sqrt(squares / static_cast<double>(misses.size())),
                  rows.size() >= 10 ? cap / normal_quantile : 0);
}

} // namespace

std::vector<FittedValue> account_of(const std::vector<Unknown>& unknowns, const Found& found,
                                    const std::vector<MeasurementFile>& files) {
  const Fit& fit = found.fit;
  const std::vector<Evidence> evidence = evidence_of(fit.surrogate, fit.solution);
  std::vector<FittedValue> values;
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    const Unknown& unknown = unknowns[i];
    FittedValue value{.key = unknown.label,
                      .status = "fitted",
                      .start = unknown.text_of(unknown.start),
                      .value = unknown.text_of(fit.point[i]),
                      .start_number = unknown.start,
                      .number = fit.point[i]};
    if (const auto threshold = found.thresholds.find(i); threshold != found.thresholds.end()) {
      const auto& [least, most, rows] = threshold->second;
      value.low = unknown.text_of(least);
      value.high = unknown.text_of(most);
      value.uncertainty = std::log(most / least) / std::sqrt(12); // of an even spread
      value.sources = sources_of(rows, fit, files);
    } else if (fit.solution.is_fitted[i] || fit.point[i] != unknown.start) {
      value.sources = sources_of(evidence[i].rows, fit, files);
      describe_fitted(unknown, evidence[i].deviation, value);
      if (value.sources.empty()) {
        value.sources = sources_of(rows_probed_for(i, fit), fit, files);
        value.note = "only a limit: it was moved until no run depended on it";
      }
    } else if (!unknown.held.empty()) {
      value.status = "held";
      value.note = unknown.held;
    } else {
      value.status = "undetermined";
      const std::optional<std::size_t> twin = evidence[i].twin;
      value.note = twin ? "acts like " + unknowns[*twin].label : "the runs say too little about it";
    }
    values.push_back(std::move(value));
  }
  return values;
}

FitRecord record_of(const Fit& fit, const FitRecord* earlier) {
  FitRecord record = earlier != nullptr ? *earlier : FitRecord();
  std::map<std::pair<std::string, std::string>, std::array<std::vector<std::size_t>, 2>> groups;
  for (std::size_t row = 0; row < fit.rows.size(); ++row) {
    const Simulated& run = fit.rows[row].simulated;
    groups[{run.workload, run.device}][fit.surrogate.rows[row].is_from_table ? 1 : 0].push_back(row);
    for (const std::string& name : run.classes) {
      add_once(record.classes, name);
    }
    for (std::size_t cause = 0; cause < run.shares.size(); ++cause) {
      if (run.shares[cause] >= telling_share) {
        add_once(record.causes, static_cast<Cause>(cause));
      }
    }
  }
  std::ranges::sort(record.causes);
  for (const auto& [name, kinds] : groups) {
    const std::vector<std::size_t>& rows = kinds[1].empty() ? kinds[0] : kinds[1]; // a table is more like later jobs
    FitRecord::Runs runs{name.first, name.second, static_cast<int>(rows.size()), 1, scatter_of(fit, rows)};
    for (const std::size_t row : rows) {
      runs.most_nodes = std::max(runs.most_nodes, fit.rows[row].simulated.nodes);
    }
    std::erase_if(record.runs,
                  [&](const auto& old) { return old.workload == runs.workload && old.device == runs.device; });
    record.runs.push_back(runs);
  }
  return record;
}

} // namespace fabricast::calibration
