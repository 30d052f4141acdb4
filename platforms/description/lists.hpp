#pragma once

#include <functional>

#include "platforms/description/values.hpp"

namespace fabricast {

using Words = std::vector<std::string>;

/// Parted by spaces, and by commas outside brackets.
Words words_in(const std::string& entry);

/// Reads a value that is a list, if there is one. Line ends and `;` part its entries, spaces and commas part their
/// words, and `#` starts a comment. Puts the place and the entry in front of any InputError from `action`.
void for_each_entry(const Values& values, std::string_view key, const std::function<void(const Words&)>& action);

/// "leaf[0-2,7]" stands for leaf0, leaf1, leaf2 and leaf7, as in Slurm. Throws InputError.
std::vector<std::string> expand_names(const std::string& pattern);

struct NameCount {
  std::int64_t count = 0;
  std::string first;
};

/// Without making them all.
NameCount count_names(const std::string& pattern);

/// The reverse of expanding: patterns that stand for `names`, in their order.
Words compress_names(const std::vector<std::string>& names);

/// With - for all but letters, digits and _, so that it is one word in a list or a hostfile.
std::string plain_name(std::string_view name);

} // namespace fabricast
