#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/units.hpp"

namespace fabricast {

/// What `calibrate` may make of a platform value.
struct Fitting {
  enum class Kind {
    never,     // a count, a wiring or a figure of the data sheet
    smooth,    // times vary smoothly with it
    rated,     // the same, and it is the part of a data-sheet rate that is reached: far less than usual is flagged
    threshold, // a message size at which the protocol changes; found among the sizes that were measured
  };

  Kind kind = Kind::never;
  double least = 0; // the physical bounds, in base units
  double most = 0;
  double spread = 2;       // healthy machines differ from the default by about this factor
  std::string starts_from; // the key whose value stands in for it, if it has no default of its own

  explicit operator bool() const { return kind != Kind::never; }

  static Fitting smooth(double least, double most, double spread = 2, const std::string& starts_from = "") {
    return {Kind::smooth, least, most, spread, starts_from};
  }
  static Fitting rated(double least, double most, double spread) { return {Kind::rated, least, most, spread}; }
  static Fitting threshold(double least, double most) { return {Kind::threshold, least, most}; }
};

/// The one declaration of an option or a platform value. Parsing, checks, help and the reference page all read it.
struct Parameter {
  std::string name;
  std::string help;
  std::string fallback;               // the default, as a user would type it; empty if the help says how it is chosen
  std::optional<Dimension> dimension; // none for text
  double least = 0;                   // the range of a quantity, in base units
  double most = unlimited;
  std::vector<std::string> choices; // the values of a text; empty for any
  Fitting fitting;

  /// These throw an InputError about the value; the caller adds where it stood.
  double parse_number(std::string_view text) const;
  std::size_t parse_choice(std::string_view text) const;
  void check(std::string_view text) const;

  /// "1 to 65536" or "row, column", for help pages.
  std::string describe_values() const;
};

using Parameters = std::vector<const Parameter*>;

std::vector<std::string> names_of(const Parameters& parameters);

/// Options as the user typed them, by name without dashes. Readers fall back on the declared default.
struct Options {
  std::map<std::string, std::string> values;

  bool has(const Parameter& parameter) const { return values.contains(parameter.name); }
  std::optional<std::string> text(const Parameter& parameter) const;
  std::optional<double> number(const Parameter& parameter) const;
  std::optional<std::int64_t> integer(const Parameter& parameter) const;

  /// For an enumeration whose values follow the order of `parameter.choices`.
  template <class Enum>
  std::optional<Enum> choice(const Parameter& parameter) const {
    const std::optional<std::size_t> index = choice_index(parameter);
    return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
  }
  std::optional<std::size_t> choice_index(const Parameter& parameter) const;
};

} // namespace fabricast
