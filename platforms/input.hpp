#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/errors.hpp"

namespace fabricast {

/// The whole of a user's file, without a byte-order mark. `what` names its kind in messages.
std::string read_text_file(const std::string& path, std::string_view what, std::size_t most_bytes);

/// The value of a text that is nothing but digits.
std::optional<int> parse_index(std::string_view text);

/// Runs `action`, and puts `place` (a file and line, or an option) in front of any InputError from it.
template <class Action>
auto located(std::string_view place, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

} // namespace fabricast
