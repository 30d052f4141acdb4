#pragma once

#include "platforms/platform.hpp"

namespace fabricast {

/// Any SimGrid XML file, taken literally: only its speeds, links and routes count.
std::unique_ptr<Platform> open_xml_platform(const std::string& path);

} // namespace fabricast
