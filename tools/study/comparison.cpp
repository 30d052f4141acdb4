#include "tools/study/comparison.hpp"

#include <algorithm>

namespace fabricast::study {
namespace {

double resources_of(const Result& result, const std::string& scale) {
  return scale.starts_with("ranks") ? static_cast<double>(result.ranks) * result.threads : result.nodes;
}

/// A job with nothing to do takes no time.
double ratio(double over, double under) {
  return over == under ? 1 : over / under;
}

} // namespace

double model_error(const Study& study, const Result& result) {
  const double own = result.interval ? ratio(result.interval->high_s, result.time_s) - 1 : usual_model_error;
  return study.options.number(study_option().model_error).value_or(own);
}

Seconds time_of(const Point& point) {
  return point.finding.result->over_seeds.mean_s;
}

double work_of(const Study& study, const Point& point) {
  const Result& result = *point.finding.result;
  const bool fills_memory = result.options.contains("n") && !point.trial.job.options.values.contains("n");
  if (!scales_weakly(study) && !fills_memory && value_of(point.varied, "n").empty()) {
    return 1;
  }
  const auto rate = result.figures.find("gflops");
  return rate != result.figures.end() ? rate->second * result.time_s : result.ranks;
}

std::string size_column(const std::vector<std::string>& columns) {
  const auto is_size = [](const std::string& column) { return column == "bytes" || column == "size"; };
  const auto is_choice = [&](const std::string& column) {
    return !is_size(column) && column != "workload" && column != mix_axis;
  };
  const auto size = std::ranges::find_if(columns, is_size);
  return size != columns.end() && std::ranges::any_of(columns, is_choice) ? *size : "";
}

void compare(const Study& study, std::vector<Point>& points) {
  const std::vector<std::string> columns = columns_of(points);
  const std::string scale = scale_column(columns);
  std::vector<std::string> ignored = scale.empty() ? columns : std::vector{scale};
  std::erase(ignored, mix_axis);
  std::erase(ignored, size_column(columns));
  for (const std::vector<std::size_t>& group : groups_ignoring(points, ignored)) {
    std::map<std::string, std::size_t> baselines; // by workload
    for (const std::size_t index : group) {
      Point& point = points[index];
      if (!point.finding.result) {
        continue;
      }
      const Result& result = *point.finding.result;
      point.baseline = baselines.try_emplace(result.workload, index).first->second;
      const Point& first = points[*point.baseline];
      point.speedup = ratio(time_of(first), time_of(point)) * ratio(work_of(study, point), work_of(study, first));
      point.efficiency = point.speedup * resources_of(*first.finding.result, scale) / resources_of(result, scale);
    }
  }
}

std::optional<double> effect_of(const Study& study, const std::string& column, const std::vector<Point>& points) {
  std::optional<double> effect;
  for (const std::vector<std::size_t>& group : groups_ignoring(points, {column})) {
    std::vector<double> paces;
    for (const std::size_t index : group) {
      if (points[index].finding.result) {
        paces.push_back(time_of(points[index]) / work_of(study, points[index]));
      }
    }
    if (paces.size() > 1) {
      effect = std::max(effect.value_or(0), ratio(std::ranges::max(paces), std::ranges::min(paces)) - 1);
    }
  }
  return effect;
}

} // namespace fabricast::study
