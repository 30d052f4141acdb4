#include "sim/errors.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include <fmt/format.h>

namespace fabricast {
namespace {

constexpr std::size_t longest_list_shown = 24;
constexpr std::size_t longest_name_shown = 80;

bool same_letter(char left, char right) {
  const auto fold = [](unsigned char letter) { return letter == '_' ? '-' : std::tolower(letter); };
  return fold(left) == fold(right);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (same_letter(letter, to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

} // namespace

bool same_name(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, same_letter);
}

std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& valid) {
  name = name.substr(0, longest_name_shown);
  if (valid.empty()) {
    return fmt::format("unknown {} '{}'; there are none to choose from", what, name);
  }
  // A name that holds what was typed ("H200" in "GPU-H200-HGX") is nearer than any respelling.
  const auto remoteness = [name](const std::string& candidate) {
    return std::pair(
        std::search(candidate.begin(), candidate.end(), name.begin(), name.end(), same_letter) == candidate.end(),
        edit_distance(name, candidate));
  };
  const std::string& nearest = *std::ranges::min_element(valid, {}, remoteness);
  const std::string list =
      valid.size() <= longest_list_shown ? fmt::format(" Choose from: {}", fmt::join(valid, ", ")) : "";
  return fmt::format("unknown {} '{}'; did you mean '{}'?{}", what, name, nearest, list);
}

std::size_t find_name(std::string_view what, std::string_view name, const std::vector<std::string>& valid) {
  const auto found = std::ranges::find_if(valid, [name](const std::string& other) { return same_name(name, other); });
  if (found == valid.end()) {
    throw InputError(unknown_name(what, name, valid));
  }
  return found - valid.begin();
}

} // namespace fabricast
