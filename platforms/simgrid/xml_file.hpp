#pragma once

#include <string>

namespace fabricast {

/// Refuses whatever SimGrid would abort on, or report without its place, as far as it can be seen. What comes back has
/// the prolog that SimGrid asks for and no `<config>` blocks, with every line where it was. `path` is for messages.
std::string checked_simgrid_text(std::string text, const std::string& path);

/// Checks a platform, and loads it into the process's SimGrid engine, which takes only one.
void load_simgrid_file(const std::string& path);

} // namespace fabricast
