#include "tools/lessons/vocabulary.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "platforms/input.hpp"
#include "tools/format/document.hpp"
#include "tools/lessons/figures.hpp"
#include "tools/platform_queries.hpp"

namespace fabricast::lessons {
namespace {

using study::Input;
using study::Point;
using Arguments = std::vector<Value>;

/// "nic_bandwidth" for "nic.bandwidth".
std::string formula_name(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return letter == '-' || letter == '.'; }, '_');
  return name;
}

/// Its usage, such as "near(a, b, tolerance)", gives its name and the number of its arguments.
void define(Calculator& calculator, const std::string& usage, const Calculator::Function& function) {
  const std::size_t count = usage.ends_with("()") ? 0 : std::ranges::count(usage, ',') + 1;
  calculator.define_function(usage.substr(0, usage.find_first_of("({")), [=](const Arguments& arguments) {
    if (arguments.size() != count) {
      throw InputError("write it as {}", usage);
    }
    return located(usage, [&] { return function(arguments); });
  });
}

Scalar scalar_of(const Input& input) {
  const std::optional<Dimension> dimension = study::parameter_of(input.name).dimension;
  if (dimension) {
    return parse_quantity(input.value, *dimension);
  }
  const std::optional<int> number = parse_index(input.value); // such as the side of a cube
  return number ? Scalar(static_cast<double>(*number)) : Scalar(input.value);
}

Record inputs_record(const Point& point, const std::string& prefix) {
  Record record;
  const study::Trial whole{{point.trial.job.workload, {point.finding.result->options}, point.trial.job.settings},
                           point.trial.trace};
  for (const Input& input : study::inputs_of(whole)) {
    if (!input.value.empty()) {
      record[prefix + formula_name(input.name)] = scalar_of(input);
    }
  }
  return record;
}

bool has_label(const Point& point, const Input& label, const Scalar& wanted) {
  if (const auto* text = std::get_if<std::string>(&wanted)) {
    return same_name(*text, label.value);
  }
  const std::optional<double> quantity = quantity_of(point, label);
  return quantity && std::abs(*quantity - number_in(wanted)) <= 1e-9 * *quantity;
}

const Point& point_at(const std::vector<Point>& points, const Record& wanted) {
  std::vector<const Point*> found;
  std::vector<std::string> names;
  for (const Point& point : points) {
    const auto has = [&](const Record::value_type& field) {
      return std::ranges::any_of(point.varied, [&](const Input& label) {
        return (parse_index(field.first) || field.first == formula_name(label.name)) &&
               has_label(point, label, field.second);
      });
    };
    if (std::ranges::all_of(wanted, has)) {
      found.push_back(&point);
    }
    std::vector<std::string> labels;
    for (const Input& label : point.varied) {
      labels.push_back(fmt::format("{}='{}'", formula_name(label.name), label.value));
    }
    names.push_back(fmt::format("at{{{}}}", fmt::join(labels, ", ")));
  }
  if (found.size() != 1) {
    throw InputError("{} of the study's runs fit; name one, from {} to {}",
                     found.empty() ? "none" : std::to_string(found.size()), names.front(), names.back());
  }
  return *found.front();
}

/// The part of a job that a question about its platform takes.
Job placement_of(const Point& point) {
  Job job{.settings = point.trial.job.settings};
  for (const Parameter* parameter : placement_parameters()) {
    if (point.trial.job.options.has(*parameter)) {
      job.options.values[parameter->name] = point.trial.job.options.values.at(parameter->name);
    }
  }
  return job;
}

Record route_record(const Job& job, const std::string& from, const std::string& to) {
  const Json route = Json::parse(show_route(job, from, to, Format::json));
  const auto rate = [](const Json& field) { return field.is_null() ? unlimited : field.get<double>(); };
  Record record{{"latency_s", route.at("latency_s").get<double>()},
                {"rate", rate(route.at("bandwidth_bytes_per_s"))},
                {"class", route.at("path_class").get<std::string>()}};
  for (const Json& hop : route.at("hops")) {
    const double own = rate(hop.at("bandwidth_bytes_per_s"));
    Scalar& least = record.emplace("rates." + hop.at("kind").get<std::string>(), own).first->second;
    least = std::min(std::get<double>(least), own);
  }
  return record;
}

/// Indented, so that it keeps its columns in a text.
std::string topology_text(const Job& job) {
  using Names = std::vector<std::string>;
  const Json matrix = Json::parse(show_platform(job, Format::json)).at("matrix");
  const auto devices = matrix.at("devices").get<Names>();
  std::string text = fmt::format("    {:5}{:5}", "", fmt::join(devices, ""));
  for (std::size_t row = 0; row < devices.size(); ++row) {
    text += fmt::format("\n    {:5}{:5}", devices[row], fmt::join(matrix.at("paths").at(row).get<Names>(), ""));
  }
  return text;
}

} // namespace

std::optional<double> quantity_of(const Point& point, const Input& label) {
  const study::Inputs inputs = study::inputs_of(point.trial);
  if (std::ranges::find(inputs, label) == inputs.end()) {
    return std::nullopt;
  }
  const Scalar scalar = scalar_of(label);
  return std::holds_alternative<double>(scalar) ? std::optional(std::get<double>(scalar)) : std::nullopt;
}

Record record_of(const Point& point) {
  const Result& result = *point.finding.result;
  Record record = inputs_record(point, "given.");
  record.insert({{"time_s", result.time_s},
                 {"ranks", static_cast<double>(result.ranks)},
                 {"nodes", static_cast<double>(result.nodes)},
                 {"messages", static_cast<double>(result.messages)},
                 {"bytes", static_cast<double>(result.bytes)},
                 {"bottleneck", result.bottleneck}});
  record.insert(result.figures.begin(), result.figures.end());
  for (const auto& [heading, shares] : {std::pair("phase.", &result.phases), {"path.", &result.critical_path}}) {
    for (const TimeShare& share : *shares) {
      record[heading + share.name] = share.time_s;
    }
  }
  for (const Input& label : point.varied) {
    record["label." + formula_name(label.name)] = label.value;
  }
  if (!result.algorithms.empty()) {
    record["algorithm"] = result.algorithms.front().algorithm;
  }
  if (!result.links.empty()) {
    const BusyLink& link = result.links.front();
    record.insert({{"busiest.name", link.name},
                   {"busiest.kind", link.kind},
                   {"busiest.bytes", static_cast<double>(link.bytes)},
                   {"busiest.rate", link.bandwidth_bytes_per_s}});
  }
  return record;
}

void define_arithmetic(Calculator& calculator) {
  for (const std::string& unit : unit_names()) {
    define(calculator, unit + "(x)", [unit](const Arguments& given) { return figure_text(number_in(given[0]), unit); });
  }
  const std::pair<std::string, double (*)(double)> unary[] = {{"abs", std::fabs},    {"ceil", std::ceil},
                                                              {"floor", std::floor}, {"round", std::round},
                                                              {"log2", std::log2},   {"sqrt", std::sqrt}};
  for (const auto& [name, function] : unary) {
    define(calculator, name + "(x)", [of = function](const Arguments& given) { return of(number_in(given[0])); });
  }
  define(calculator, "min(a, b)",
         [](const Arguments& given) { return std::min(number_in(given[0]), number_in(given[1])); });
  define(calculator, "max(a, b)",
         [](const Arguments& given) { return std::max(number_in(given[0]), number_in(given[1])); });
  define(calculator, "near(a, b, tolerance)", [](const Arguments& given) {
    return std::abs(number_in(given[0]) - number_in(given[1])) <= number_in(given[2]) * std::abs(number_in(given[1]));
  });
}

void define_runs(Calculator& calculator, const std::vector<Point>& points) {
  const Job job = placement_of(points.front());
  calculator.define("given", inputs_record(points.front(), ""));
  define(calculator, "at{...}", [points](const Arguments& given) {
    const auto* wanted = std::get_if<Record>(&given.front());
    return record_of(point_at(points, wanted != nullptr ? *wanted : Record{{"1", std::get<Scalar>(given.front())}}));
  });
  define(calculator, "route(from, to)",
         [job](const Arguments& given) { return route_record(job, text_in(given[0]), text_in(given[1])); });
  define(calculator, "topology()", [job](const Arguments&) { return topology_text(job); });
}

} // namespace fabricast::lessons
