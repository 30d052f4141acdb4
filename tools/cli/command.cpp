#include "tools/cli/command.hpp"

namespace fabricast::cli {

std::string describe(const Parameter& parameter) {
  const std::string values = parameter.describe_values();
  const std::string fallback = parameter.fallback.empty() ? "" : "default " + parameter.fallback;
  const std::string both = values + (values.empty() || fallback.empty() ? "" : "; ") + fallback;
  return parameter.help + (both.empty() ? "" : " (" + both + ")");
}

} // namespace fabricast::cli
