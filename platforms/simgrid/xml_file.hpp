#pragma once

#include <string>

namespace fabricast {

/// Loads a platform into the process's SimGrid engine, which takes only one. Whatever SimGrid would abort on, or
/// report without its place, is refused first where it can be seen. `<config>` blocks are left out.
void load_simgrid_file(const std::string& path);

} // namespace fabricast
