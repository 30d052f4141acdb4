#pragma once

#include <span>

#include "sim/embedded_file.hpp"

namespace fabricast {

/// The files of platforms/catalog, compiled in.
std::span<const EmbeddedFile> catalog_machines();
std::span<const EmbeddedFile> catalog_parts();
std::span<const EmbeddedFile> catalog_part_names();

} // namespace fabricast
