#include "tools/lessons/figures.hpp"

#include <cmath>

#include <fmt/format.h>

#include "sim/units.hpp"

namespace fabricast::lessons {
namespace {

double rounded(double value) {
  return std::strtod(fmt::format("{:.3g}", value).c_str(), nullptr);
}

std::string number_text(double value) {
  const double size = std::abs(value);
  const double shown = std::abs(value - std::round(value)) < 1e-9 * size ? std::round(value) : rounded(value);
  if (size >= 1e12 || shown != std::round(shown)) {
    return fmt::format("{:.3g}", shown);
  }
  return fmt::format("{}{}", shown < 0 ? "-" : "", fmt::group_digits(std::llround(std::abs(shown))));
}

/// Always decimal, as rates are, so that a size over a rate is easy to work out.
std::string quantity_text(double value, Dimension dimension) {
  return format_quantity(rounded(value), dimension);
}

} // namespace

std::vector<std::string> unit_names() {
  return {"number", "percent", "time", "size", "rate", "gbits", "flops"};
}

std::string figure_text(double value, std::string_view unit) {
  if (unit == "percent") {
    return fmt::format("{:.0f}%", std::round(100 * value) + 0.0);
  }
  if (unit == "gbits") {
    return number_text(value / gigabit_per_s) + " Gb/s";
  }
  if (unit == "number") {
    return number_text(value);
  }
  return quantity_text(value, unit == "time"   ? Dimension::time
                              : unit == "size" ? Dimension::size
                              : unit == "rate" ? Dimension::bandwidth
                                               : Dimension::speed);
}

} // namespace fabricast::lessons
