#include "tools/calibration/calibration.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "platforms/description/writer.hpp"
#include "platforms/input.hpp"
#include "tools/calibration/account.hpp"
#include "tools/calibration/comparison_text.hpp"
#include "tools/calibration/sample.hpp"
#include "tools/machine_output.hpp"

namespace fabricast {
namespace {

namespace fs = std::filesystem;
using namespace calibration;

constexpr std::size_t most_sources_named = 3;

/// Before the fit, which may take minutes.
void check_output(const CalibrationRequest& request, const Description& machine) {
  const fs::path output(request.output);
  std::error_code ignored;
  if (!same_name(output.extension().string(), ".toml") || fs::is_directory(output, ignored)) {
    throw InputError("-o '{}': name a file that ends in .toml, such as fitted.toml", request.output);
  }
  if (output.has_parent_path() && !fs::is_directory(output.parent_path(), ignored)) {
    throw InputError("-o '{}': there is no folder '{}'", request.output, output.parent_path().string());
  }
  const auto is_output = [&](const std::string& path) { return fs::equivalent(path, output, ignored); };
  if (std::ranges::any_of(machine.files, is_output) || std::ranges::any_of(request.files, is_output)) {
    throw InputError("-o '{}' is also a file to read; name another", request.output);
  }
}

/// The command's settings become part of the machine, so that they cannot undo what is fitted.
std::vector<MeasurementFile> read_for_one_machine(const CalibrationRequest& request, const std::string& platform) {
  std::vector<MeasurementFile> files = read_measurements(request.files, request.job);
  for (MeasurementFile& file : files) {
    for (Measurement& measurement : file.measurements) {
      Job& job = measurement.job;
      if (const std::string own = job.options.text(platform_parameter()).value_or(""); own != platform) {
        throw InputError("{}:{}: the row is for the platform '{}', but '{}' is being fitted; give it as --platform",
                         file.path, measurement.line, own, platform);
      }
      for (const std::string& setting : request.job.settings) {
        if (const auto given = std::ranges::find(job.settings, setting); given != job.settings.end()) {
          job.settings.erase(given);
        }
      }
    }
  }
  return files;
}

Choice choice_of(const CalibrationRequest& request) {
  Choice choice{request.only, request.held};
  for (const Assignment& setting : parse_settings(request.job.settings)) {
    choice.held.push_back(setting.key->parameter.name);
  }
  return choice;
}

std::string source_of(const FittedValue& value) {
  const std::size_t named = std::min(value.sources.size(), most_sources_named);
  std::string text =
      fmt::format("fitted to {}",
                  fmt::join(value.sources.begin(), value.sources.begin() + static_cast<std::ptrdiff_t>(named), ", "));
  if (value.sources.size() > named) {
    text += fmt::format(" and {} more", value.sources.size() - named);
  }
  return text + fmt::format("; {} to {}", value.low, value.high) + (value.note.empty() ? "" : "; " + value.note);
}

void adopt_values(const std::vector<Unknown>& unknowns, const std::vector<FittedValue>& values, Description& machine) {
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    if (values[i].status == "fitted") {
      Assignment assignment = unknowns[i].assignment(values[i].number);
      assignment.value.origin = Origin::measured;
      assignment.value.source = source_of(values[i]);
      machine.assign({assignment});
    }
  }
}

std::string file_text(const Description& machine, const Calibration& calibration) {
  std::vector<std::string> comments = {
      "Written by `fabricast calibrate`. Each fitted value has its sources and its 90% interval.",
      "On the rows that it was fitted to: " + score_text(score_of(calibration.after.rows)) + "."};
  for (const FittedValue& value : calibration.values) {
    if (value.far_below) {
      comments.push_back(fmt::format("CHECK THE MACHINE: {} is {}.", value.key, value.note));
    }
  }
  return description_text(machine, comments);
}

} // namespace

Calibration calibrate(const CalibrationRequest& request, const Progress& progress) {
  const std::string platform = request.job.options.text(platform_parameter()).value_or("");
  if (is_simgrid_file(platform)) {
    throw InputError(
        "--platform {}: a SimGrid file is taken literally and has nothing to fit; give a built-in "
        "machine or a .toml file",
        platform);
  }
  Simulator simulator(progress);
  Description& working = *simulator.machine_of(request.job);
  check_output(request, working);
  working.assign(parse_settings(request.job.settings));
  Description machine = working;
  mark_as_assumed(working);

  Calibration calibration{.output = request.output, .before = {read_for_one_machine(request, platform)}};
  const std::vector<MeasurementFile>& files = calibration.before.files;
  std::vector<Comparison> rows = calibration.before.rows = sample_rows(files, simulator);
  check_some_ran(rows, files);
  std::erase_if(rows, [](const Comparison& row) { return !row.simulated.ran(); });
  const std::vector<Unknown> unknowns = unknowns_of(machine, rows, choice_of(request));
  const std::vector<Finding> findings = diagnose(calibration.before.rows, simulator);

  const Found found = search(unknowns, rows, files, simulator);
  calibration.values = account_of(unknowns, found, files);
  adopt_values(unknowns, calibration.values, machine);
  machine.fit = std::make_shared<FitRecord>(record_of(found.fit, machine.fit.get()));
  machine.name = machine.name.ends_with("-fitted") ? machine.name : machine.name + "-fitted";

  working = machine;
  calibration.after = {files, calibration.before.rows};
  simulate_rows(calibration.after.rows, simulator, "checking the fitted platform");
  calibration.before.findings = findings;
  for (const MeasurementFile& file : files) {
    calibration.measurements += file.measurements.size();
  }
  calibration.simulations = simulator.simulations();
  const MachineOutput output(request.output);
  output.write(file_text(machine, calibration));
  if (!output.notice().empty()) {
    calibration.notes.push_back(output.notice());
  }
  return calibration;
}

} // namespace fabricast
