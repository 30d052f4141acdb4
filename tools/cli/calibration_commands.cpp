#include <fmt/format.h>

#include "platforms/description/lists.hpp"
#include "tools/calibration/calibration.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/progress.hpp"
#include "tools/cli/report_option.hpp"

namespace fabricast::cli {
namespace {

using Takes = Argument::Takes;

constexpr Argument measurements{"FILE", "Run tables and benchmark logs, or folders of them", "FILE", Takes::many, true};
constexpr Argument output{"-o,--output", "The fitted machine file to write", "FILE.toml", Takes::one, true};
constexpr Argument only{"--fit", "Fit only these platform values, as nic.latency,nic.efficiency", "KEY,..."};
constexpr Argument held{"--hold", "Leave these values alone; those of --set are held too", "KEY,..."};

std::vector<std::string> keys_in(const Request& request, const Argument& argument) {
  return words_in(fmt::to_string(fmt::join(request.list(argument), ",")));
}

std::string answer_calibrate(const Request& request) {
  const CalibrationRequest wanted{request.list(measurements), request.job, request.text(output), keys_in(request, only),
                                  keys_in(request, held)};
  return reported("calibrate", calibrate(wanted, ProgressLine().steps()), request);
}

std::string answer_validate(const Request& request) {
  return reported("validate", validate(request.list(measurements), request.job, ProgressLine().steps()), request,
                  platform_detail);
}

} // namespace

Command calibrate_command() {
  return with_report({.name = "calibrate",
                      .summary = "Fit a platform to benchmark logs and run tables",
                      .arguments = {measurements, output, only, held},
                      .job_options = job_parameters(),
                      .answer = answer_calibrate});
}

Command validate_command() {
  return with_report({.name = "validate",
                      .summary = "Set predictions beside run tables and logs, and check the installation's health",
                      .arguments = {measurements},
                      .job_options = job_parameters(),
                      .answer = answer_validate});
}

} // namespace fabricast::cli
