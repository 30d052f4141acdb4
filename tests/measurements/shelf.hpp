#pragma once

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/measurements/measurement.hpp"

namespace fabricast::test {

/// A folder of measurements.
class Shelf : public Scratch {
public:
  /// The operands start from the folder.
  std::vector<MeasurementFile> read(std::vector<std::string> operands, const Job& given = {}) const;
};

/// What a file with this text gives. `said` follows its name, as in ":nodes=2".
MeasurementFile read_text(const std::string& text, const std::string& said = "", const Job& given = {});
std::string refusal_of(const std::string& text, const std::string& said = "", const Job& given = {});

/// "pingpong bytes=8 nodes=2 ... KEY=VALUE ", with options in the alphabet's order, and then settings.
std::string job_text(const Measurement& measurement);
std::string left_out(const MeasurementFile& file);

/// With `from` replaced, which must be there.
std::string changed(std::string text, const std::string& from, const std::string& to);

std::string with_decimal_commas(const std::string& text);

/// Reads every beginning of the text: it is refused, or gives only rows of the whole.
void check_every_cut(const std::string& text, const std::string& said = "");

} // namespace fabricast::test
