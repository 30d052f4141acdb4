#pragma once

#include <algorithm>

#include <fmt/format.h>

#include "tests/support.hpp"
#include "tools/study/request.hpp"
#include "tools/study/sweep.hpp"

namespace fabricast::test {

using namespace study;

inline Sweep swept(const std::string& toml) {
  return run_study(parse_study(toml, "study.toml"));
}

/// From "nodes=2 nic.count=4".
inline Trial trial_of(const std::string& workload, const std::string& words) {
  Inputs inputs = {{"workload", workload}};
  for (std::size_t start = 0; start < words.size();) {
    const std::size_t end = std::min(words.find(' ', start), words.size());
    inputs.push_back(split_input(words.substr(start, end - start)));
    start = end + 1;
  }
  return with_inputs({}, inputs);
}

inline const Point& point_named(const Sweep& sweep, const std::string& name) {
  const auto found = std::ranges::find(sweep.points, name, [](const Point& each) { return labels_text(each.varied); });
  REQUIRE_MESSAGE(found != sweep.points.end(), name);
  REQUIRE_MESSAGE(found->finding.result, found->finding.error);
  return *found;
}

inline Seconds time_at(const Sweep& sweep, const std::string& name) {
  return point_named(sweep, name).finding.result->time_s;
}

inline std::string all_of(const std::vector<std::string>& sentences) {
  return fmt::format("{}", fmt::join(sentences, " "));
}

inline const Candidate& winner_of(const Sweep& sweep, std::size_t verdict = 0) {
  return sweep.search.value().candidates.at(sweep.search->verdicts.at(verdict).ranking.winner.value());
}

} // namespace fabricast::test
