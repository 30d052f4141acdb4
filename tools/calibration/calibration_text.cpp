#include <algorithm>

#include <fmt/format.h>

#include "tools/calibration/calibration.hpp"
#include "tools/calibration/comparison_text.hpp"
#include "tools/format/text.hpp"

namespace fabricast {
namespace {

std::string fitted_text(const std::vector<FittedValue>& values) {
  std::vector<Row> rows = {{"", "was", "fitted", "+/-", "90% interval", ""}};
  for (const FittedValue& value : values) {
    if (value.status == "fitted") {
      rows.push_back({value.key, value.start, value.value, error_text(value.uncertainty),
                      value.low + " to " + value.high, value.far_below ? "FAR BELOW" : value.note});
    }
  }
  return rows.size() == 1 ? "\nThe measurements determine no value.\n" : "\nFitted values\n" + table(rows, "<>>><<");
}

std::string kept_text(const std::vector<FittedValue>& values) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const FittedValue& value : values) {
    if (value.status != "fitted") {
      by_reason[value.note].push_back(value.key);
    }
  }
  std::string text;
  for (const auto& [reason, keys] : by_reason) {
    text += wrapped("  - ", fmt::format("{}: {}", reason, fmt::join(keys, ", ")));
  }
  return text.empty() ? "" : "\nKept at the platform's values\n" + text;
}

std::string errors_text(const Calibration& calibration) {
  std::vector<Row> rows = {{"rows", "before", "after", "90th", "worst", ""}};
  const auto add = [&](const Score& before, const Score& after, const std::string& name) {
    if (after.rows > 0) {
      rows.push_back({std::to_string(after.rows), error_text(before.median_error), error_text(after.median_error),
                      error_text(after.p90_error), error_text(after.worst_error), name});
    }
  };
  const Validation& before = calibration.before;
  const Validation& after = calibration.after;
  for (std::size_t file = 0; file < after.files.size(); ++file) {
    add(score_of(rows_of(before.rows, file)), score_of(rows_of(after.rows, file)), after.files[file].path);
  }
  if (after.files.size() > 1) {
    add(score_of(before.rows), score_of(after.rows), "all");
  }
  return "\nMedian error on the rows that the fit saw, before and after; other runs will miss by more\n" +
         table(rows, ">>>>><");
}

std::string flags_text(const Calibration& calibration) {
  std::string text;
  for (const FittedValue& value : calibration.values) {
    if (value.far_below) {
      text += wrapped("  - ", fmt::format("{} = {} is {}. The fitted platform describes the machine as it ran, fault "
                                          "included.",
                                          value.key, value.value, value.note));
    }
  }
  const bool is_sound = calibration.before.findings->empty();
  return (text.empty() ? "" : "\nCheck the machine\n" + text) + (is_sound ? "" : findings_text(calibration.before));
}

} // namespace

std::string as_text(const Calibration& calibration) {
  std::string notes;
  for (const std::string& note : calibration.notes) {
    notes += "\n" + wrapped("", note);
  }
  return fmt::format("Wrote {}: {} fitted to {} of {}, in {}\n", calibration.output,
                     calibration.before.first_run().platform, score_of(calibration.after.rows).rows,
                     counted(static_cast<std::int64_t>(calibration.measurements), "measurement"),
                     counted(static_cast<std::int64_t>(calibration.simulations), "simulation")) +
         fitted_text(calibration.values) + kept_text(calibration.values) + errors_text(calibration) +
         left_out_text(calibration.before) + flags_text(calibration) +
         fmt::format("\nNext: fabricast validate OTHER-RUNS.csv --platform {}\n", shell_word(calibration.output)) +
         notes;
}

} // namespace fabricast
