#include <algorithm>

#include "platforms/import/readers/ib_rates.hpp"
#include "platforms/import/readers/readers.hpp"

namespace fabricast::importing {
namespace {

struct PortState {
  std::string device, place;
  int number = 0;
  bool is_active = false;
  bool is_infiniband = true; // old versions print no link layer
  double nominal_gbps = 0;
  BytesPerSecond stated_rate = 0; // from a width and a speed

  /// Up to QDR, a fifth of the nominal rate is line coding.
  BytesPerSecond rate() const {
    const double coding = is_infiniband && nominal_gbps <= 40 ? 0.8 : 1;
    return is_infiniband && stated_rate > 0 ? stated_rate : coding * data_rate_of_port(nominal_gbps);
  }
};

void read_field(std::string_view line, PortState& port) {
  const std::size_t colon = std::min(line.find(':'), line.size());
  const std::string name = lower(trimmed(line.substr(0, colon)));
  const std::string_view value = trimmed(line.substr(colon), ": \t");
  if (name == "state") {
    port.is_active = contains(lower(value), "active");
  } else if (name == "link layer" || name == "link_layer") {
    port.is_infiniband = lower(value) != "ethernet";
  } else if (name == "rate") {
    port.nominal_gbps = Scanner(value).number().value_or(0);
    const Views words = split(value, " \t()"); // "200 Gb/sec (4X HDR)", or "40 (FDR10)"
    if (words.size() > 1) {
      port.stated_rate = data_rate_of_link(words.size() > 3 ? words[2] : "4x", words.back());
    }
  }
}

/// The job's traffic takes InfiniBand if there is any, and there the ports of the rate that carries the most.
void report(const std::vector<PortState>& ports, Findings& findings) {
  const std::string& place = ports.front().place;
  std::map<std::pair<bool, BytesPerSecond>, Ports> groups;
  for (const PortState& port : ports) {
    if (port.is_active && port.rate() > 0) {
      Ports& group = groups[{port.is_infiniband, port.rate()}];
      ++group.count;
      if (std::ranges::count(group.devices, port.device) == 0) {
        group.devices.push_back(port.device);
      }
    }
  }
  if (groups.empty()) {
    throw InputError("{}: no port is active; run ibstat on a compute node, or leave this file out", place);
  }
  const auto& [kind, used] = *std::ranges::max_element(groups, {}, [](const auto& group) {
    return std::pair(group.first.first, group.first.second * group.second.count);
  });
  if (used.count < std::ssize(ports)) {
    findings.note(fmt::format("{}: {} of {} ports are left out, being down, slower or on another network", place,
                              std::ssize(ports) - used.count, ports.size()));
  }
  NodeFacts facts;
  facts.ports = {used, place};
  facts.port_rate = {kind.second, place};
  findings.add_listing({place, facts}, kind.first ? "InfiniBand ports" : "Ethernet (RoCE) ports");
}

} // namespace

/// Also reads ibstatus, which has the same fields under other headings.
void read_ibstat(const Document& document, Findings& findings) {
  std::vector<PortState> ports;
  std::string device;
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    Scanner scanner(document.lines()[line]);
    if (scanner.take("CA") || scanner.take("Infiniband device")) {
      scanner.take(":");
      device = scanner.between('\'', '\'').value_or(device);
    }
    const bool is_heading = !device.empty() && (scanner.take("Port") || scanner.take("port"));
    if (const std::optional<int> number = is_heading ? scanner.integer() : std::nullopt) {
      const auto is_same = [&](const PortState& port) { return port.device == device && port.number == *number; };
      if (std::ranges::any_of(ports, is_same)) { // a second listing
        report(ports, findings);
        ports.clear();
      }
      ports.push_back({device, document.place(line), *number});
    } else if (!ports.empty()) {
      read_field(document.lines()[line], ports.back());
    }
  }
  if (!ports.empty()) {
    report(ports, findings);
  }
}

} // namespace fabricast::importing
