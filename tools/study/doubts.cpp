#include "tools/study/doubts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace fabricast::study {
namespace {

constexpr double rate_factor = 1.25; // rates and efficiencies are recalled, or taken from a like part
constexpr double wide_factor = 2;    // latencies, counts, limits and noise are only typical

double factor_of(const Parameter& parameter) {
  const Dimension dimension = parameter.dimension.value_or(Dimension::count);
  const bool is_rate = dimension == Dimension::bandwidth || dimension == Dimension::speed ||
                       parameter.name.ends_with("efficiency") || parameter.name.ends_with("clock");
  return is_rate ? rate_factor : wide_factor;
}

std::vector<std::string> other_choices(const Parameter& parameter, const std::string& value) {
  if (parameter.choices.empty() || parameter.name == "fabric.topology") {
    return {};
  }
  std::vector<std::string> ends = {parameter.choices.front(), parameter.choices.back()};
  if (parameter.name == "fabric.routing") {
    ends = parameter.choices;
  } else if (parameter.name == "nvlink.wiring") {
    ends = {"none", "switch"};
  }
  std::erase(ends, parameter.choices[parameter.parse_choice(value)]);
  return ends;
}

double share_of(const Result& result, std::initializer_list<std::string_view> causes) {
  Seconds time = 0;
  for (const TimeShare& part : result.critical_path) {
    time += std::ranges::count(causes, part.name) * part.time_s;
  }
  return time / result.time_s;
}

/// A link that does not limit the job as assumed may well do so if the assumption is wrong, so the shape of the network
/// bears on all the time on the wire.
double share_borne(const std::string& key, const Finding& finding) {
  const Result& result = *finding.result;
  const Parameter& parameter = parameter_of(key);
  const std::string& name = parameter.name;
  const bool is_under_one_switch = result.placement == "block" && finding.hardware && finding.hardware->switches <= 1;
  if (is_under_one_switch && name.starts_with("fabric.") && parameter.dimension != Dimension::time) {
    return 0;
  }
  if (name == "fabric.taper" || name == "nic.count") {
    return share_of(result, {"nic", "pcie", "fabric"});
  }
  const auto leaned_on = std::ranges::find(result.assumptions, key, &LeanedOn::key);
  const double share = leaned_on == result.assumptions.end() ? 0 : leaned_on->share;
  if (name.starts_with("nic.connection") && result.bytes > 0) { // a miss takes about as long as sending a page
    constexpr double page_bytes = 4096;
    return share * std::min(1.0, page_bytes * result.messages / result.bytes);
  }
  return name == "fabric.routing" ? std::max(share, share_of(result, {"nic", "pcie", "fabric"}) / 4) : share;
}

} // namespace

std::string typed_quantity(const Parameter& parameter, double value) {
  if (parameter.name == "nic.bandwidth") {
    return fmt::format("{:.6g}Gb/s", value / gigabit_per_s);
  }
  std::string text = format_quantity(value, *parameter.dimension);
  std::erase(text, ' ');
  return text;
}

std::vector<std::string> plausible_ends(const std::string& key, const std::string& value) {
  const Parameter& parameter = parameter_of(key);
  if (!parameter.dimension) {
    return other_choices(parameter, value);
  }
  // With another of these it would be another job, or another kind of fabric.
  if (parameter.name == "cpu.cores" || parameter.name == "gpu.count" || parameter.name == "fabric.levels") {
    return {};
  }
  const double assumed = parameter.parse_number(value);
  const bool goes_in_steps = parameter.name.ends_with("generation");
  const double factor = factor_of(parameter);
  const bool is_share = parameter.dimension == Dimension::fraction && assumed <= 1;
  std::vector<std::string> ends;
  for (double end : {goes_in_steps ? assumed - 1 : assumed / factor, goes_in_steps ? assumed + 1 : assumed * factor}) {
    end = std::clamp(end, parameter.least, std::min(parameter.most, is_share ? 1 : unlimited));
    end = parameter.dimension == Dimension::count ? std::round(end) : end;
    if (end != assumed) {
      ends.push_back(typed_quantity(parameter, end));
    }
  }
  return ends;
}

std::vector<Doubt> doubts_of(const Finding& finding) {
  std::vector<Doubt> doubts;
  for (const Assumption& assumed : finding.assumed) {
    const double reach = share_borne(assumed.key, finding) * (factor_of(parameter_of(assumed.key)) - 1);
    Doubt doubt{assumed.key, assumed.value, assumed.reason, plausible_ends(assumed.key, assumed.value), reach};
    if (reach > 0 && !doubt.ends.empty()) {
      doubts.push_back(std::move(doubt));
    }
  }
  std::ranges::stable_sort(doubts, std::greater(), &Doubt::reach);
  return doubts;
}

} // namespace fabricast::study
