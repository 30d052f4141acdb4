#include "platforms/description/catalog.hpp"

#include "platforms/platform.hpp"
#include "sim/errors.hpp"

namespace fabricast {

std::vector<std::string> catalog_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : catalog_machines()) {
    names.emplace_back(file.name);
  }
  return names;
}

std::string catalog_text(const std::string& name) {
  return std::string(catalog_machines()[find_name("platform", name, catalog_names())].text);
}

} // namespace fabricast
