#include "tools/calibration/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "sim/errors.hpp"
#include "tools/calibration/statistics.hpp"

namespace fabricast {
namespace {

constexpr const char* size_option = "bytes";

} // namespace

std::span<const Comparison> rows_of(const std::vector<Comparison>& rows, std::size_t file) {
  return {std::ranges::lower_bound(rows, file, {}, &Comparison::file),
          std::ranges::upper_bound(rows, file, {}, &Comparison::file)};
}

Score score_of(std::span<const Comparison> rows) {
  std::vector<double> errors;
  std::vector<double> sizes;
  double inside = 0;
  for (const Comparison& row : rows) {
    if (row.simulated.ran()) {
      errors.push_back(row.error());
      sizes.push_back(std::abs(row.error()));
      inside += row.is_inside() ? 1 : 0;
    }
  }
  if (errors.empty()) {
    return {};
  }
  return {errors.size(),        percentile(sizes, 0.5),  percentile(sizes, 0.9),
          percentile(sizes, 1), percentile(errors, 0.5), inside / static_cast<double>(errors.size())};
}

double size_of(const Measurement& measurement) {
  const auto size = measurement.job.options.values.find(size_option);
  try {
    return size == measurement.job.options.values.end() ? 0 : parse_quantity(size->second, Dimension::size);
  } catch (const InputError&) {
    return 0; // the row's own simulation says what is wrong
  }
}

std::vector<std::vector<std::size_t>> curves_of(const std::vector<Comparison>& rows) {
  using Name =
      std::tuple<std::size_t, std::string, std::string, std::map<std::string, std::string>, std::vector<std::string>>;
  std::map<Name, std::size_t> numbers;
  std::vector<std::vector<std::size_t>> curves;
  std::vector<double> sizes;
  for (const Comparison& row : rows) {
    Job job = row.measurement.job;
    job.options.values.erase(size_option);
    job.options.values.erase("iterations");
    const Name name{row.file, job.workload + row.measurement.field, row.measurement.trace, job.options.values,
                    job.settings};
    const std::size_t number = numbers.try_emplace(name, curves.size()).first->second;
    curves.resize(numbers.size());
    curves[number].push_back(sizes.size());
    sizes.push_back(size_of(row.measurement));
  }
  for (std::vector<std::size_t>& curve : curves) {
    std::ranges::stable_sort(curve, {}, [&](std::size_t row) { return sizes[row]; });
  }
  return curves;
}

std::vector<Comparison> comparisons_of(const std::vector<MeasurementFile>& files) {
  std::vector<Comparison> rows;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (const Measurement& measurement : files[file].measurements) {
      rows.push_back({file, measurement});
    }
  }
  return rows;
}

void simulate_rows(std::vector<Comparison>& rows, calibration::Simulator& simulator, std::string_view stage,
                   const std::vector<Assignment>& changes) {
  // A job that was measured many times is simulated once.
  using Name = std::tuple<std::string, std::string, std::map<std::string, std::string>, std::vector<std::string>>;
  std::map<Name, std::size_t> numbers;
  std::vector<calibration::Trial> trials;
  std::vector<std::size_t> trial_of;
  for (const Comparison& row : rows) {
    const Measurement& measurement = row.measurement;
    const Job& job = measurement.job;
    const auto [entry, is_new] = numbers.try_emplace(
        {job.workload + measurement.field, measurement.trace, job.options.values, job.settings}, trials.size());
    if (is_new) {
      trials.push_back({&measurement, changes, row.simulated.cost});
    }
    trial_of.push_back(entry->second);
  }
  const std::vector<calibration::Simulated> answers = simulator.run(trials, stage);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].simulated = answers[trial_of[row]];
  }
}

void check_some_ran(const std::vector<Comparison>& rows, const std::vector<MeasurementFile>& files) {
  if (rows.empty()) {
    throw InputError("the files hold no measurement");
  }
  if (std::ranges::none_of(rows, [](const Comparison& row) { return row.simulated.ran(); })) {
    const Comparison& first = rows.front();
    throw InputError("no measurement can be simulated. {}:{}: {}", files[first.file].path, first.measurement.line,
                     first.simulated.refusal);
  }
}

} // namespace fabricast
