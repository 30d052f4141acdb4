#include "platforms/import/readers/ib_rates.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

#include "platforms/import/text.hpp"

namespace fabricast::importing {
namespace {

struct Lane {
  std::string_view name;
  double signalling_gbps, data_gbps;
};

constexpr std::array<Lane, 9> lane_kinds = {{{"SDR", 2.5, 2},
                                             {"DDR", 5, 4},
                                             {"QDR", 10, 8},
                                             {"FDR10", 10.3125, 10},
                                             {"FDR", 14.0625, 13.6375},
                                             {"EDR", 25.78125, 25},
                                             {"HDR", 53.125, 50},
                                             {"NDR", 106.25, 100},
                                             {"XDR", 212.5, 200}}};

} // namespace

BytesPerSecond data_rate_of_link(std::string_view width, std::string_view speed) {
  for (const Lane& lane : lane_kinds) {
    if (lane.name == speed) {
      return Scanner(width).integer().value_or(0) * lane.data_gbps * gigabit_per_s;
    }
  }
  return 0;
}

BytesPerSecond data_rate_of_lanes(int lanes, double signalling_gbps) {
  for (const Lane& lane : lane_kinds) {
    if (std::abs(signalling_gbps / lane.signalling_gbps - 1) < 0.02 || signalling_gbps == lane.data_gbps) {
      return lanes * lane.data_gbps * gigabit_per_s;
    }
  }
  return 0;
}

BytesPerSecond data_rate_of_port(double nominal_gbps) {
  if (nominal_gbps == 56) {
    return data_rate_of_link("4x", "FDR");
  }
  return nominal_gbps > 0 ? nominal_gbps * gigabit_per_s : 0;
}

std::string guid_text(std::uint64_t guid) {
  return fmt::format("{:016x}", guid);
}

} // namespace fabricast::importing
