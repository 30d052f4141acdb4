#include "tools/study/study.hpp"

#include <algorithm>

#include "sim/errors.hpp"

namespace fabricast::study {
namespace {

void forget(std::vector<Axis>& axes, const std::string& name);

void forget(std::vector<Step>& steps, const std::string& name) {
  for (Step& step : steps) {
    std::erase_if(step.inputs, [&](const Input& input) { return same_name(input.name, name); });
    forget(step.axes, name);
  }
}

void forget(std::vector<Axis>& axes, const std::string& name) {
  std::erase_if(axes, [&](const Axis& axis) { return same_name(axis.name, name); });
  for (Axis& axis : axes) {
    forget(axis.steps, name);
  }
}

} // namespace

const StudyOptions& study_option() {
  static const StudyOptions declared;
  return declared;
}

const Parameters& study_parameters() {
  const StudyOptions& all = study_option();
  static const Parameters parameters = {&all.scaling, &all.target_time, &all.budget, &all.model_error, &all.repeat};
  return parameters;
}

Axis axis_over(const std::string& name, const std::vector<std::string>& values) {
  Axis axis{name};
  for (const std::string& value : values) {
    check_input({name, value});
    axis.steps.push_back({value, {{name, value}}});
  }
  return axis;
}

void fix_input(Study& study, const Input& input) {
  check_input(input);
  forget(study.axes, input.name);
  forget(study.mix, input.name);
  assign(study.job, input);
}

void vary_input(Study& study, Axis axis) {
  const std::ptrdiff_t place = std::ranges::find(study.axes, axis.name, &Axis::name) - study.axes.begin();
  fix_input(study, {axis.name, ""});
  study.axes.insert(study.axes.begin() + place, std::move(axis));
}

} // namespace fabricast::study
