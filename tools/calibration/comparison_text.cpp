#include "tools/calibration/comparison_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/format/text.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_rows_shown = 200; // of one file
constexpr std::size_t most_examples = 3;

using Words = std::vector<std::string>;

std::string spaced(const Words& words) {
  return fmt::to_string(fmt::join(words, " "));
}

Words job_words(const Measurement& measurement) {
  Words words = {measurement.trace.empty() ? measurement.job.workload : measurement.trace};
  for (const auto& [name, value] : measurement.job.options.values) {
    if (name != platform_parameter().name) {
      words.push_back(fmt::format("{}={}", name, value));
    }
  }
  words.insert(words.end(), measurement.job.settings.begin(), measurement.job.settings.end());
  return words;
}

/// Takes out of each job the words that all have, and returns those.
Words take_common(std::vector<Words>& jobs) {
  Words common = jobs.front();
  for (const Words& job : jobs) {
    std::erase_if(common, [&](const std::string& word) { return std::ranges::count(job, word) == 0; });
  }
  for (Words& job : jobs) {
    std::erase_if(job, [&](const std::string& word) { return std::ranges::count(common, word) > 0; });
  }
  return common;
}

std::string range_text(const calibration::Simulated& simulated) {
  return time_text(simulated.low_s) + " to " + time_text(simulated.high_s);
}

std::string rows_text(const std::vector<const Comparison*>& shown) {
  std::vector<Words> jobs;
  jobs.reserve(shown.size());
  for (const Comparison* row : shown) {
    jobs.push_back(job_words(row->measurement));
  }
  const Words common = take_common(jobs);
  std::vector<Row> rows = {
      {"line", "measured", "predicted", "error", shown.front()->simulated.is_fitted ? "interval" : "expected", "", ""}};
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const Comparison& row = *shown[i];
    const char* outside = row.is_slow() ? "slow" : "fast";
    rows.push_back({std::to_string(row.measurement.line), time_text(row.measurement.measured_s),
                    time_text(row.simulated.time_s), error_text(row.error(), true), range_text(row.simulated),
                    row.is_inside() ? "" : outside, spaced(jobs[i])});
  }
  return (common.empty() ? "" : wrapped("  ", spaced(common))) + table(rows, ">>>>><<");
}

/// A table for each workload, so that few options differ between its rows. A log's settings mark its tests.
std::string file_text(const Validation& validation, std::size_t file) {
  const MeasurementFile& source = validation.files[file];
  std::vector<std::vector<const Comparison*>> tables;
  std::map<std::pair<std::string, Words>, std::size_t> numbers;
  std::size_t shown = 0;
  for (const Comparison& row : rows_of(validation.rows, file)) {
    if (const Job& job = row.measurement.job; row.simulated.ran() && shown < most_rows_shown) {
      const std::pair name(job.workload, source.is_run_table ? Words() : job.settings);
      const std::size_t number = numbers.try_emplace(name, tables.size()).first->second;
      tables.resize(numbers.size());
      tables[number].push_back(&row);
      ++shown;
    }
  }
  if (tables.empty()) {
    return "";
  }
  std::string text = fmt::format("\n{} ({})\n", source.path, source.kind);
  for (const std::vector<const Comparison*>& rows : tables) {
    text += (&rows == tables.data() ? "" : "\n") + rows_text(rows);
  }
  const Score score = score_of(rows_of(validation.rows, file));
  if (score.rows > shown) {
    text += fmt::format("  and {} more, which --json lists\n", score.rows - shown);
  }
  return validation.files.size() > 1 ? text + "  " + score_text(score) + "\n" : text;
}

std::string place_of(const Validation& validation, const Comparison& row) {
  return fmt::format("{}:{}", validation.files[row.file].path, row.measurement.line);
}

std::string finding_text(const Validation& validation, const Finding& finding) {
  std::string text = fmt::format("\n  Slow where {} is the limit:\n", finding.cause);
  for (const std::size_t index : std::span(finding.rows).first(std::min(most_examples, finding.rows.size()))) {
    const Comparison& row = validation.rows[index];
    text += wrapped(
        "    - ", fmt::format("{} took {}, {:.2f} times the prediction; expected {} ({})", place_of(validation, row),
                              time_text(row.measurement.measured_s), row.measurement.measured_s / row.simulated.time_s,
                              range_text(row.simulated), spaced(job_words(row.measurement))));
  }
  if (finding.rows.size() > most_examples) {
    text += fmt::format("    - and {} more\n", finding.rows.size() - most_examples);
  }
  for (const Suspect& suspect : finding.suspects) {
    const std::string as_set = suspect.setting.empty() ? "" : fmt::format(" (--set {} matches)", suspect.setting);
    const char* first = suspect.setting.empty() ? "    perhaps: " : "    likely:  ";
    text += wrapped(&suspect == finding.suspects.data() ? first : "    or:      ", suspect.fault + as_set) +
            wrapped("    confirm: ", suspect.test);
  }
  return text;
}

} // namespace

std::string error_text(double error, bool with_sign) {
  const int decimals = std::abs(error) < 0.995 ? 1 : 0;
  return with_sign ? fmt::format("{:+.{}f}%", 100 * error, decimals) : fmt::format("{:.{}f}%", 100 * error, decimals);
}

std::string score_text(const Score& score) {
  return fmt::format("median error {}, 90th percentile {}, worst {}", error_text(score.median_error),
                     error_text(score.p90_error), error_text(score.worst_error));
}

std::string left_out_text(const Validation& validation) {
  std::map<std::string, Words> files_with;
  for (const MeasurementFile& file : validation.files) {
    for (const std::string& sentence : file.left_out) {
      files_with[sentence].push_back(file.path);
    }
  }
  std::string text;
  for (const auto& [sentence, paths] : files_with) {
    const std::string others = paths.size() > 1 ? " and " + counted(std::ssize(paths) - 1, "other file") : "";
    text += wrapped("  - ", fmt::format("{}{}: {}", paths.front(), others, sentence));
  }
  for (std::size_t file = 0; file < validation.files.size(); ++file) {
    std::map<std::string, std::vector<const Comparison*>> refused;
    for (const Comparison& row : rows_of(validation.rows, file)) {
      if (!row.simulated.ran()) {
        refused[row.simulated.refusal].push_back(&row);
      }
    }
    for (const auto& [reason, rows] : refused) {
      const std::string others = rows.size() > 1 ? fmt::format(" and {} more", rows.size() - 1) : "";
      text += wrapped("  - ", fmt::format("{}{} cannot run: {}", place_of(validation, *rows.front()), others, reason));
    }
  }
  return text.empty() ? "" : "\nLeft out\n" + text;
}

std::string findings_text(const Validation& validation) {
  if (!validation.findings) {
    return "";
  }
  if (validation.findings->empty()) {
    return "\nHealth: as expected. No link or processor is shown to be slow.\n";
  }
  std::string text = "\nHealth: BELOW the expected range\n";
  for (const Finding& finding : *validation.findings) {
    text += finding_text(validation, finding);
  }
  return text;
}

std::string as_text(const Validation& validation) {
  const calibration::Simulated& any = validation.first_run();
  std::string text = fmt::format("Predictions on {} beside measurements\n", any.platform);
  for (std::size_t file = 0; file < validation.files.size(); ++file) {
    text += file_text(validation, file);
  }
  const Score score = score_of(validation.rows);
  return text + left_out_text(validation) +
         fmt::format("\n{}: {}\n{} of them inside {}\n", counted(static_cast<std::int64_t>(score.rows), "row"),
                     score_text(score), percent(score.coverage),
                     any.is_fitted ? "their 90% interval" : "the range expected from data sheets") +
         findings_text(validation);
}

} // namespace fabricast
