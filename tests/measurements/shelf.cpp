#include "tests/measurements/shelf.hpp"

#include <algorithm>
#include <regex>

#include <fmt/format.h>

namespace fabricast::test {

std::vector<MeasurementFile> Shelf::read(std::vector<std::string> operands, const Job& given) const {
  for (std::string& operand : operands) {
    operand = folder() / operand;
  }
  return read_measurements(operands, given);
}

MeasurementFile read_text(const std::string& text, const std::string& said, const Job& given) {
  static const Shelf shelf;
  shelf.write("file", text);
  return shelf.read({"file" + said}, given).at(0);
}

std::string refusal_of(const std::string& text, const std::string& said, const Job& given) {
  return refusal([&] { read_text(text, said, given); });
}

std::string job_text(const Measurement& measurement) {
  std::string text = measurement.job.workload + " ";
  for (const auto& [name, value] : measurement.job.options.values) {
    text += fmt::format("{}={} ", name, value);
  }
  for (const std::string& setting : measurement.job.settings) {
    text += setting + " ";
  }
  return text;
}

std::string left_out(const MeasurementFile& file) {
  return fmt::to_string(fmt::join(file.left_out, "\n"));
}

std::string changed(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  REQUIRE_MESSAGE(at != std::string::npos, from);
  return text.replace(at, from.size(), to);
}

std::string with_decimal_commas(const std::string& text) {
  return std::regex_replace(text, std::regex(R"((\d)\.(\d))"), "$1,$2");
}

void check_every_cut(const std::string& text, const std::string& said) {
  const std::vector<Measurement> whole = read_text(text, said).measurements;
  for (std::size_t size = 0; size < text.size(); ++size) {
    MeasurementFile file;
    refusal([&] { file = read_text(text.substr(0, size), said); });
    for (const Measurement& row : file.measurements) {
      const bool is_known = std::ranges::any_of(whole, [&](const Measurement& known) {
        return row.measured_s == near(known.measured_s, 0.01) && job_text(row) == job_text(known);
      });
      REQUIRE_MESSAGE(is_known, text.substr(0, size), "\ngives ", job_text(row), row.measured_s);
    }
  }
}

} // namespace fabricast::test
