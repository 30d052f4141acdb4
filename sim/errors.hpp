#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

namespace fabricast {

/// Something the user can put right. The message gives the place, the value and the remedy; the exit status is 2.
class InputError : public std::runtime_error {
public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}

  template <class First, class... Rest>
  InputError(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
      : std::runtime_error(fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

/// Users type names in any letter case, and `_` for `-`.
bool same_name(std::string_view left, std::string_view right);

/// "unknown class 'B711'; did you mean 'B710'? Choose from: ..."
std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& valid);

/// The index of `name` in `valid`; throws `unknown_name` if it is not there.
std::size_t find_name(std::string_view what, std::string_view name, const std::vector<std::string>& valid);

} // namespace fabricast
