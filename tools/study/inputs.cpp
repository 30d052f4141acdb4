#include "tools/study/inputs.hpp"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>

#include "platforms/description/keys.hpp"
#include "platforms/input.hpp"
#include "tools/series_jobs.hpp"
#include "tools/trace_replay.hpp"

namespace fabricast::study {
namespace {

constexpr double rounding = 1e-9;

/// Several workloads may each declare an option of one name.
const Parameters& declared_options() {
  static const Parameter workload{"workload"};
  static const Parameter trace{"trace"};
  static const Parameters all = [] {
    Parameters found = job_parameters();
    found.insert(found.end(), {&workload, &trace});
    for (const Workload& each : workloads()) {
      found.insert(found.end(), each.parameters.begin(), each.parameters.end());
    }
    found.insert(found.end(), trace_workload().parameters.begin(), trace_workload().parameters.end());
    return found;
  }();
  return all;
}

/// Keys have two words; what stands before them is a class or a fabric.
std::size_t start_of_key(const std::string& name) {
  const std::size_t last_dot = name.rfind('.');
  return last_dot == std::string::npos || last_dot == 0 ? 0 : name.rfind('.', last_dot - 1) + 1;
}

/// With all its digits, in the unit of `example` if that has one.
std::string in_unit_of(const std::string& example, double value, Dimension dimension) {
  const std::size_t start = example.find_last_of("0123456789") + 1;
  const std::string unit = dimension <= Dimension::number ? "" : example.substr(start);
  const double shown = value / parse_quantity("1" + unit, dimension);
  if (dimension == Dimension::size && shown != std::floor(shown)) {
    return fmt::format("{:.0f}", value);
  }
  return dimension == Dimension::count ? fmt::format("{:.0f}", value) : fmt::format("{:.12g}{}", shown, unit);
}

std::vector<std::string> values_between(const std::string& from, const std::string& rest, Dimension dimension) {
  const std::size_t sign = rest.find_first_of("+x*");
  const std::string to = boost::trim_copy(rest.substr(0, sign));
  const bool multiplies = sign != std::string::npos && rest[sign] != '+';
  if (sign == std::string::npos && dimension > Dimension::number) {
    throw InputError("give the range a step or a factor, like {0}..{1}+{0} or {0}..{1}x2", from, to);
  }
  const double first = parse_quantity(from, dimension);
  const double last = parse_quantity(to, dimension);
  const double step =
      sign == std::string::npos ? 1 : parse_quantity(rest.substr(sign + 1), multiplies ? Dimension::number : dimension);
  if (last < first || step <= (multiplies ? 1 : 0) || (multiplies && first <= 0)) {
    throw InputError("a range must rise: write it like 1..8, 0..100+25 or 1..64x2");
  }
  const double steps = multiplies ? std::log(last / first) / std::log(step) : (last - first) / step;
  if (steps >= most_points) {
    throw InputError("that is more than {} values; take a larger step", most_points);
  }
  std::vector<std::string> values;
  for (int index = 0; index <= steps + rounding; ++index) {
    const double value = multiplies ? first * std::pow(step, index) : first + index * step;
    values.push_back(in_unit_of(first == 0 ? to : from, value, dimension));
  }
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// `--bytes` takes 8:4M and 8:4M:4 in `run`, and so here.
std::string with_dots(std::string text) {
  boost::replace_first(text, ":", "..");
  return text.find(':') == std::string::npos ? text + "x2" : boost::replace_first_copy(text, ":", "x");
}

} // namespace

std::string value_of(const Inputs& inputs, std::string_view name) {
  const auto found = std::ranges::find(inputs, name, &Input::name);
  return found == inputs.end() ? "" : found->value;
}

void assign(Inputs& inputs, const Input& input) {
  std::erase_if(inputs, [&](const Input& other) { return same_name(other.name, input.name); });
  inputs.push_back(input);
}

Input split_input(const std::string& text) {
  const std::size_t equals = text.find('=');
  return {boost::trim_copy(text.substr(0, equals)),
          equals == std::string::npos ? "" : boost::trim_copy(text.substr(equals + 1))};
}

std::string inputs_text(const Inputs& inputs) {
  std::string text;
  for (const auto& [name, value] : inputs) {
    text += value.empty() ? "" : fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  }
  return text;
}

std::string input_name(const std::string& typed) {
  std::string name = boost::trim_left_copy_if(typed, [](char letter) { return letter == '-'; });
  name.erase(0, name.starts_with("set.") ? name.find('.') + 1 : 0);
  const std::string last_word = name.substr(name.rfind('.') + 1);
  name += std::ranges::count(names_of(machine_parameters()), last_word + ".part") > 0 ? ".part" : "";
  if (is_setting(name)) {
    return name.substr(0, start_of_key(name)) + parameter_of(name).name;
  }
  std::vector<std::string> names = names_of(declared_options());
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names[find_name("option", name, names)];
}

bool is_setting(std::string_view name) {
  return name.find('.') != std::string_view::npos;
}

const Parameter& parameter_of(const std::string& name) {
  return is_setting(name) ? find_key(name.substr(start_of_key(name))).parameter
                          : **std::ranges::find(declared_options(), name, &Parameter::name);
}

void check_input(const Input& input) {
  if (input.value.empty()) {
    return;
  }
  const Parameter& parameter = parameter_of(input.name);
  if (input.name == "workload") {
    find_workload(input.value);
  } else if (parameter.dimension) {
    parse_quantity(input.value, *parameter.dimension);
  } else {
    parameter.check(input.value);
  }
}

std::vector<std::string> expand_range(const std::string& name, const std::string& text) {
  const std::optional<Dimension> dimension = parameter_of(name).dimension;
  const bool has_colon = text.find(':') != std::string::npos;
  if (has_colon && dimension && dimension != Dimension::size &&
      !(dimension == Dimension::number && text.ends_with(":1"))) {
    throw InputError("cannot read '{}'; write a range like 1..8, 0..100+25 or 1..64x2", text);
  }
  std::string range = has_colon && dimension == Dimension::size ? with_dots(text) : text;
  if (const std::size_t dash = range.find('-');
      dimension == Dimension::count && dash != std::string::npos && parse_index(range.substr(0, dash))) {
    range.replace(dash, 1, ".."); // as Slurm writes one
  }
  const std::size_t dots = range.find("..");
  const std::string from = boost::trim_copy(range.substr(0, dots));
  // Of the texts, only whole numbers make a range: a path or a trace's region holds dots too.
  if (dots == std::string::npos || (!dimension && (!parse_index(from) || name == "region"))) {
    return {text};
  }
  return located("'" + text + "'",
                 [&] { return values_between(from, range.substr(dots + 2), dimension.value_or(Dimension::count)); });
}

std::vector<std::string> expand_list(const std::string& name, const std::string& text) {
  std::vector<std::string> values;
  const char* separators = parameter_of(name).dimension ? ",;" : ",";
  for (const std::string& item : boost::tokenizer(text, boost::escaped_list_separator<char>("", separators, "\""))) {
    if (parameter_of(name).dimension || parse_index(item)) {
      check_list_item(item, text);
    }
    std::ranges::move(expand_range(name, boost::trim_copy(item)), std::back_inserter(values));
    if (values.size() > most_points) {
      throw InputError("that is more than {} values", most_points);
    }
  }
  return values;
}

} // namespace fabricast::study
