#include "sim/units.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include <boost/algorithm/string/trim.hpp>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

struct Unit {
  std::string name;
  double scale;
};
using Units = std::vector<Unit>;

/// Each base unit with the prefixes from kilo to exa.
Units with_prefixes(const Units& bases, double step = 1000, std::string_view infix = "") {
  Units units;
  for (const Unit& base : bases) {
    double scale = base.scale;
    units.push_back(base);
    for (const char prefix : std::string_view("kMGTPE")) {
      units.push_back({fmt::format("{}{}{}", prefix, infix, base.name), scale *= step});
    }
  }
  return units;
}

Units operator+(Units left, const Units& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// The units that we print, in ascending order.
Units printed_units(Dimension dimension) {
  switch (dimension) {
    case Dimension::fraction:
      return {{"%", 0.01}};
    case Dimension::size:
      return with_prefixes({{"B", 1}});
    case Dimension::bandwidth:
      return with_prefixes({{"B/s", 1}});
    case Dimension::time:
      return {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
    case Dimension::speed:
      return with_prefixes({{"Flop/s", 1}});
    case Dimension::frequency:
      return with_prefixes({{"Hz", 1}});
    default:
      return {{"", 1}};
  }
}

Units other_units(Dimension dimension) {
  switch (dimension) {
    case Dimension::number:
      return {{":1", 1}};
    case Dimension::fraction:
      return {{"", 1}};
    case Dimension::size: // A bare K or M is binary, as in OSU and nccl-tests.
      return with_prefixes({{"B", 1}}, 1024, "i") + with_prefixes({{"", 1}}, 1024);
    case Dimension::bandwidth:
      return with_prefixes({{"b/s", 0.125}, {"bps", 0.125}, {"bit/s", 0.125}, {"Bps", 1}}) +
             with_prefixes({{"B/s", 1}}, 1024, "i");
    case Dimension::time:
      return {{"ps", 1e-12}, {"µs", 1e-6}, {"μs", 1e-6}, {"min", 60}, {"h", 3600}};
    case Dimension::speed:
      return with_prefixes({{"Flops", 1}, {"f", 1}});
    case Dimension::frequency:
      return with_prefixes({{"/s", 1}});
    default:
      return {};
  }
}

const Units& accepted_units(Dimension dimension) {
  static const std::vector<Units> tables = [] {
    std::vector<Units> all;
    for (int i = 0; i <= static_cast<int>(Dimension::frequency); ++i) {
      all.push_back(printed_units(Dimension{i}) + other_units(Dimension{i}));
    }
    return all;
  }();
  return tables[static_cast<int>(dimension)];
}

std::string_view example(Dimension dimension) {
  constexpr std::string_view examples[] = {"16",  "4",           "20%",    "64KiB or 384GB", "200Gb/s or 25GB/s",
                                           "4us", "7.8 TFlop/s", "2.4 GHz"};
  return examples[static_cast<int>(dimension)];
}

/// Letter case is free, except where it tells bits from bytes.
bool spells(std::string_view typed, const Unit& unit, Dimension dimension) {
  const bool spelled_out = unit.name.find("bit") != std::string::npos;
  return same_name(typed, unit.name) &&
         (dimension != Dimension::bandwidth || spelled_out || typed.find('B') == unit.name.find('B'));
}

double scale_of(std::string_view typed, std::string_view text, Dimension dimension) {
  const Units& units = accepted_units(dimension);
  const auto unit = std::ranges::find_if(units, [&](const Unit& each) { return spells(typed, each, dimension); });
  if (unit != units.end()) {
    return unit->scale;
  }
  if (typed.empty()) {
    throw InputError("'{}' has no unit; write it like {}", text, example(dimension));
  }
  if (dimension <= Dimension::fraction || typed.front() == ',') {
    throw InputError("cannot read '{}'; write it like {}, with a point for decimals and no separators", text,
                     example(dimension));
  }
  std::vector<std::string> names;
  for (const Unit& each : units) {
    names.push_back(each.name);
  }
  throw InputError("in '{}': {}", text, unknown_name("unit", typed, names));
}

} // namespace

double parse_quantity(std::string_view text, Dimension dimension) {
  const std::string trimmed = boost::trim_copy(std::string(text));
  double value = 0;
  const auto [rest, error] = std::from_chars(trimmed.data(), trimmed.data() + trimmed.size(), value);
  if (error != std::errc() || !std::isfinite(value)) {
    throw InputError("'{}' is not a number; write it like {}", text, example(dimension));
  }
  const std::string unit = boost::trim_copy(std::string(rest));
  if (value == 0 && unit.empty()) {
    return 0;
  }
  if (dimension == Dimension::count && value != std::floor(value)) {
    throw InputError("'{}' is not a whole number", text);
  }
  return value * scale_of(unit, text, dimension);
}

std::string format_quantity(double value, Dimension dimension) {
  if (dimension == Dimension::count) {
    return fmt::format("{:.0f}", value);
  }
  const Units units = printed_units(dimension);
  const Unit* unit = value == 0 && dimension == Dimension::time ? &units.back() : &units.front();
  for (const Unit& larger : units) {
    if (std::abs(value) >= larger.scale * 0.99995) {
      unit = &larger;
    }
  }
  const double shown = value / unit->scale;
  const std::string digits = shown >= 1e4 && shown < 1e9 ? fmt::format("{:.0f}", shown) : fmt::format("{:.4g}", shown);
  return digits + (dimension <= Dimension::fraction ? "" : " ") + unit->name;
}

} // namespace fabricast
