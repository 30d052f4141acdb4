#include "sim/allocation.hpp"

namespace fabricast {

std::string_view name_of(PathClass path_class) {
  constexpr std::string_view names[] = {"X", "NVL", "PIX", "PXB", "PHB", "NODE", "SYS", "NET"};
  return names[static_cast<std::size_t>(path_class)];
}

} // namespace fabricast
