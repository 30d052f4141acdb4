#pragma once

#include <string>
#include <vector>

#include "sim/parameter.hpp"

namespace fabricast::study {

/// One thing that a study fixes or varies: `workload`, `trace`, an option without its dashes, or a key of `--set`.
struct Input {
  std::string name;
  std::string value; // empty for the default

  bool operator==(const Input&) const = default;
};

using Inputs = std::vector<Input>;

inline constexpr std::size_t most_points = 50'000;

/// Empty if `name` is not there.
std::string value_of(const Inputs& inputs, std::string_view name);

/// Replaces the input of that name, or adds it.
void assign(Inputs& inputs, const Input& input);

/// From "NAME=VALUE", as `--set` and `--vary` take it.
Input split_input(const std::string& text);

/// "nodes=4 class=B710", without those that are left at their default.
std::string inputs_text(const Inputs& inputs);

/// An input's name as it is declared, from any spelling that a user may type. Throws InputError.
std::string input_name(const std::string& typed);

/// Of a name that `input_name` gave.
bool is_setting(std::string_view name);
const Parameter& parameter_of(const std::string& name);

/// Refuses a value that no job could take. One that is merely out of range is left for its point to report.
void check_input(const Input& input);

/// The values of a range such as "1..8", "0..100+25" or "8..4Mx2"; any other text stands for itself.
std::vector<std::string> expand_range(const std::string& name, const std::string& text);

/// The same for each item of "A,B,C". An item in double quotes may hold commas.
std::vector<std::string> expand_list(const std::string& name, const std::string& text);

} // namespace fabricast::study
