#include <algorithm>

#include "platforms/import/readers/ib_rates.hpp"
#include "platforms/import/readers/readers.hpp"

namespace fabricast::importing {
namespace {

/// One side of a line: perhaps a GUID and a name, then the LID and the port.
struct Side {
  std::optional<std::uint64_t> guid;
  std::string name;
  int lid = 0, port = 0;
};

struct LinkLine {
  Side near, far;
  BytesPerSecond rate = 0;
  std::string place;
};

std::optional<Side> parse_side(std::string_view text) {
  Scanner scanner(text);
  Side side;
  if (scanner.rest().starts_with("0x")) {
    side.guid = scanner.hexadecimal();
  }
  const std::optional<std::string_view> leading_name = scanner.between('"', '"');
  const std::optional<int> lid = scanner.integer();
  const std::optional<int> port = scanner.integer();
  if (!lid || !port || !scanner.between('[', ']')) {
    return std::nullopt;
  }
  side.name = trimmed(leading_name ? *leading_name : scanner.between('"', '"').value_or(""));
  side.lid = *lid;
  side.port = *port;
  return side;
}

/// 2 17[  ] ==( 4X 25.78125 Gbps Active/  LinkUp)==> 4 1[  ] "n02 HCA-1" ( )
std::optional<LinkLine> parse_link(std::string_view text) {
  const std::size_t open = text.find("==(");
  const std::size_t close = text.find(")==>");
  if (close == std::string_view::npos || open > close) {
    return std::nullopt;
  }
  const std::optional<Side> near = parse_side(text.substr(0, open));
  const std::optional<Side> far = parse_side(text.substr(close + 4));
  const std::string_view state = text.substr(open + 3, close - open - 3);
  if (!near || !far || contains(state, "Down")) {
    return std::nullopt;
  }
  Scanner scanner(state);
  const int lanes = Scanner(scanner.word()).integer().value_or(0);
  const double signalling_gbps = scanner.number().value_or(0);
  return LinkLine{*near, *far, data_rate_of_lanes(lanes, contains(state, "FDR10") ? 10.3125 : signalling_gbps)};
}

/// Lines name the far end by its LID alone, so a LID stands for a device, and for each port of an adapter.
void add_links(const std::vector<LinkLine>& links, const std::map<int, bool>& is_switch, IbFabric& fabric) {
  std::map<int, std::string> devices;
  for (const LinkLine& link : links) {
    for (const Side* side : {&link.near, &link.far}) {
      if (side->guid) {
        devices[side->lid] = guid_text(*side->guid);
      }
    }
  }
  const auto port_of = [&](const Side& side, const Side& other) {
    IbPort port{devices.try_emplace(side.lid, fmt::format("lid{}", side.lid)).first->second, side.port};
    // Of a device with no record: adapters are cabled to switches, and have two ports at most.
    const bool faces_adapter = is_switch.contains(other.lid) && !is_switch.at(other.lid);
    const bool switches = is_switch.contains(side.lid)
                              ? is_switch.at(side.lid)
                              : faces_adapter || side.port > 2 || side.name.starts_with("MF0;");
    IbDevice& device = fabric.devices[port.device];
    device = {device.is_switch || switches, device.description.empty() ? side.name : device.description};
    fabric.lids[side.lid] = {port.device, device.is_switch ? 0 : side.port};
    return port;
  };
  for (const LinkLine& link : links) {
    fabric.connect(port_of(link.near, link.far), port_of(link.far, link.near), link.rate, link.place);
  }
}

} // namespace

void read_iblinkinfo(const Document& document, Findings& findings) {
  std::vector<LinkLine> links;
  std::map<int, bool> is_switch; // by LID, for the devices with a heading
  std::optional<Side> heading;
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    Scanner scanner(document.lines()[line]);
    if (scanner.take("CA:")) {
      heading = Side{.name = std::string(trimmed(scanner.rest(), ":"))};
    } else if (scanner.take("Switch") && (scanner.take(":") || scanner.rest().starts_with("0x"))) {
      const std::optional<std::uint64_t> guid = scanner.hexadecimal();
      heading = Side{guid, std::string(trimmed(scanner.rest(), ":"))};
    } else if (std::optional<LinkLine> link = parse_link(document.lines()[line]); link && link->far.lid > 0) {
      if (heading && link->near.name.empty()) {
        link->near.name = heading->name;
        link->near.guid = link->near.guid ? link->near.guid : heading->guid;
        is_switch[link->near.lid] = heading->guid.has_value();
      }
      link->place = document.place(line);
      links.push_back(std::move(*link));
    }
  }
  if (!links.empty()) {
    add_links(links, is_switch, findings.link_info);
    findings.learned.push_back(fmt::format("{}: iblinkinfo: {} ports with cables", links.front().place, links.size()));
  }
}

} // namespace fabricast::importing
