#include "sim/parameter.hpp"

#include <cmath>

#include <fmt/format.h>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

template <class Parse>
auto read_option(const Options& options, const Parameter& parameter, Parse parse) {
  const std::optional<std::string> text = options.text(parameter);
  try {
    return text ? std::optional((parameter.*parse)(*text)) : std::nullopt;
  } catch (const InputError& error) {
    throw InputError("--{}: {}", parameter.name, error.what());
  }
}

std::string range_text(const Parameter& parameter) {
  const Dimension dimension = parameter.dimension.value();
  const std::string low = format_quantity(parameter.least, dimension);
  return parameter.most == unlimited ? low + " or more" : low + " to " + format_quantity(parameter.most, dimension);
}

} // namespace

double Parameter::parse_number(std::string_view text) const {
  const double value = parse_quantity(text, dimension.value());
  if (value < least || value > most || !std::isfinite(value)) {
    throw InputError("'{}' is out of range; it must be {}", text, range_text(*this));
  }
  return value;
}

std::size_t Parameter::parse_choice(std::string_view text) const {
  return find_name("value", text, choices);
}

void Parameter::check(std::string_view text) const {
  if (dimension) {
    parse_number(text);
  } else if (!choices.empty()) {
    parse_choice(text);
  }
}

std::string Parameter::describe_values() const {
  if (!dimension) {
    return fmt::format("{}", fmt::join(choices, ", "));
  }
  std::string text = range_text(*this);
  if (fitting) {
    text += fmt::format("; fitted within {} to {}", format_quantity(fitting.least, *dimension),
                        format_quantity(fitting.most, *dimension));
  }
  return text;
}

std::vector<std::string> names_of(const Parameters& parameters) {
  std::vector<std::string> names;
  for (const Parameter* parameter : parameters) {
    names.push_back(parameter->name);
  }
  return names;
}

std::optional<std::string> Options::text(const Parameter& parameter) const {
  if (has(parameter)) {
    return values.at(parameter.name);
  }
  return parameter.fallback.empty() ? std::nullopt : std::optional(parameter.fallback);
}

std::optional<double> Options::number(const Parameter& parameter) const {
  return read_option(*this, parameter, &Parameter::parse_number);
}

std::optional<std::int64_t> Options::integer(const Parameter& parameter) const {
  const std::optional<double> value = number(parameter);
  return value ? std::optional<std::int64_t>(std::llround(*value)) : std::nullopt;
}

std::optional<std::size_t> Options::choice_index(const Parameter& parameter) const {
  return read_option(*this, parameter, &Parameter::parse_choice);
}

} // namespace fabricast
