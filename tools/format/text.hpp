#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/units.hpp"

namespace fabricast {

inline constexpr std::size_t screen_columns = 100;

using Row = std::vector<std::string>;

/// Indented, aligned columns. `alignment` has '<' or '>' for each; the last column wraps to fit the screen.
std::string table(const std::vector<Row>& rows, std::string_view alignment);

/// `lead`, then `text` broken at spaces, its later lines indented as far as `lead` reaches.
std::string wrapped(const std::string& lead, const std::string& text);

/// "1 node", "126,000 messages"
std::string counted(std::int64_t count, std::string_view singular, std::string_view plural = "");

/// "a, b and c", or beyond `most` of them "a, b and 5 more".
std::string listed(std::vector<std::string> names, std::size_t most = 3);

std::string percent(double fraction);

std::string time_text(Seconds time);

/// As `format_quantity`, but it also prints `unlimited`.
std::string rate_text(BytesPerSecond rate);

/// Quoted, if a shell would otherwise change it.
std::string shell_word(const std::string& word);

/// The same for each word, with spaces between them.
std::string shell_line(std::vector<std::string> words);

} // namespace fabricast
