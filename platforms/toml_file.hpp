#pragma once

// A heavy header: only for the files that read a user's TOML.

#include <string>
#include <vector>

#include <toml++/toml.h>

namespace fabricast {

/// Refuses bad syntax, and a `format` other than `version`. `path` is for messages.
toml::table parse_toml(std::string_view text, const std::string& path, std::int64_t version);

/// "machine.toml:12"
std::string place_of(const toml::node& node);

/// A text, or a number as text. `name` is for the message about anything else.
std::string text_of(const toml::node& node, std::string_view name);

/// The same for each item of an array, or for a lone value.
std::vector<std::string> texts_of(const toml::node& node, std::string_view name);

using Member = std::pair<std::string, const toml::node*>;

/// Of a table, in the order of the file, which toml++ does not keep.
std::vector<Member> members_of(const toml::node& node, std::string_view name);

} // namespace fabricast
