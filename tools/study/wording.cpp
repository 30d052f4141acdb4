#include "tools/study/wording.hpp"

#include <cmath>

#include <fmt/format.h>

#include "tools/format/text.hpp"
#include "tools/format/trace_text.hpp"

namespace fabricast::study {

std::string cost_text(double cost, const std::string& currency) {
  constexpr double least_whole = 1000;
  return (cost < least_whole ? fmt::format("{:.4g}", cost) : fmt::to_string(fmt::group_digits(std::llround(cost)))) +
         (currency.empty() ? "" : " " + currency);
}

std::string unsupported_note(const std::string& trace, const std::map<std::string, std::int64_t>& calls) {
  return fmt::format("In {}, these are not simulated, and keep their recorded time on every machine: {}.", trace,
                     calls_text(calls));
}

std::string paragraphs(const std::vector<std::string>& sentences) {
  std::string text;
  for (const std::string& sentence : sentences) {
    text += wrapped("", sentence);
  }
  return text.empty() ? "" : "\n" + text;
}

} // namespace fabricast::study
