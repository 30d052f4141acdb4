// The JSON of `validate` and `calibrate`, which docs/calibration.md describes.

#include "tools/calibration/calibration.hpp"
#include "tools/format/document.hpp"

namespace fabricast {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Score, rows, median_error, p90_error, worst_error, bias, coverage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Suspect, fault, setting, test)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, rows, cause, suspects)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FittedValue, key, status, start, value, low, high, start_number, number, uncertainty,
                                   sources, note, far_below)

namespace {

Json describe_row(const Validation& validation, const Comparison& row) {
  const Measurement& measurement = row.measurement;
  Json fields = describe_job(measurement.job);
  fields.update({{"file", validation.files[row.file].path},
                 {"line", measurement.line},
                 {"trace", measurement.trace},
                 {"field", measurement.field},
                 {"measured_s", measurement.measured_s},
                 {"carried", measurement.carried}});
  if (!row.simulated.ran()) {
    fields["refusal"] = row.simulated.refusal;
    return fields;
  }
  fields.update({{"predicted_s", row.simulated.time_s},
                 {"error", row.error()},
                 {"low_s", row.simulated.low_s},
                 {"high_s", row.simulated.high_s},
                 {"inside", row.is_inside()},
                 {"slow", row.is_slow()},
                 {"cost", row.simulated.cost},
                 {"bottleneck", name_of(row.simulated.bottleneck())}});
  return fields;
}

Json describe_validation(const Validation& validation) {
  Json files = Json::array();
  for (const MeasurementFile& file : validation.files) {
    files.push_back({{"path", file.path},
                     {"kind", file.kind},
                     {"left_out", file.left_out},
                     {"summary", score_of(rows_of(validation.rows, files.size()))}});
  }
  Json health;
  if (validation.findings) {
    health = {{"healthy", validation.findings->empty()}, {"findings", *validation.findings}};
  }
  return {{"platform", validation.first_run().platform},
          {"fitted", validation.first_run().is_fitted},
          {"summary", score_of(validation.rows)},
          {"files", std::move(files)},
          {"rows", array_of(validation.rows, [&](const Comparison& row) { return describe_row(validation, row); })},
          {"health", std::move(health)}};
}

} // namespace

std::string as_json(const Validation& validation) {
  return document(describe_validation(validation));
}

std::string as_json(const Calibration& calibration) {
  Json fields = describe_validation(calibration.after);
  Json before = describe_validation(calibration.before);
  fields.update({{"output", calibration.output},
                 {"values", calibration.values},
                 {"measurements", calibration.measurements},
                 {"simulations", calibration.simulations},
                 {"notes", calibration.notes},
                 {"health", before["health"]}});
  before.erase("health");
  fields["before"] = std::move(before);
  return document(std::move(fields));
}

} // namespace fabricast
