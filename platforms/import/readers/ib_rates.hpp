#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/units.hpp"

namespace fabricast::importing {

// InfiniBand's tools print signalling rates. These return data rates, or 0 for what they do not know.

/// Of "4xQDR", or "4x" and "QDR".
BytesPerSecond data_rate_of_link(std::string_view width, std::string_view speed);

/// Of lanes that signal at 25.78125 Gb/s, say.
BytesPerSecond data_rate_of_lanes(int lanes, double signalling_gbps);

/// Of a whole port, whose nominal rate is its data rate on Ethernet, and on InfiniBand from EDR on.
BytesPerSecond data_rate_of_port(double nominal_gbps);

/// A GUID in the one spelling under which devices are kept.
std::string guid_text(std::uint64_t guid);

} // namespace fabricast::importing
