#include <algorithm>

#include "platforms/import/readers/ib_rates.hpp"
#include "platforms/import/readers/readers.hpp"

namespace fabricast::importing {
namespace {

/// "S-0002c90200419cb8" holds a GUID; a simulator's files have plain names.
std::string device_named(std::string_view id) {
  Scanner scanner(id);
  if (scanner.take("S-") || scanner.take("H-") || scanner.take("R-")) {
    if (const std::optional<std::uint64_t> guid = scanner.hexadecimal(); guid && scanner.rest().empty()) {
      return guid_text(*guid);
    }
  }
  return std::string(id);
}

/// A comment's description, which may hold any character, and what stands around it.
struct Comment {
  std::string_view before, description, after;

  explicit Comment(std::string_view text) : after(text) {
    const std::size_t open = text.find('"');
    if (const std::size_t close = text.rfind('"'); open < close) {
      before = text.substr(0, open);
      description = text.substr(open + 1, close - open - 1);
      after = text.substr(close + 1);
    }
  }
};

std::optional<int> lid_in(std::string_view text) {
  Scanner scanner(text);
  return scanner.pass("lid") ? scanner.integer() : std::nullopt;
}

class Reader {
public:
  int cable_lines = 0;
  std::optional<std::size_t> first_line;

  Reader(const Document& document, IbFabric& fabric) : document_(document), fabric_(fabric) {
    for (; line_ < document.lines().size(); ++line_) {
      const std::string_view text = document.lines()[line_];
      if (read_port(text) || read_record(text) || read_port_pair(text)) {
        first_line = first_line.value_or(line_);
      }
    }
  }

private:
  const Document& document_;
  IbFabric& fabric_;
  std::size_t line_ = 0;
  std::string device_; // whose record this is

  void connect(const IbPort& one, const IbPort& other, BytesPerSecond rate) {
    fabric_.connect(one, other, rate, document_.place(line_));
    ++cable_lines;
  }

  /// Switch 36 "S-0002c90200419cb8" # "description" base port 0 lid 1169 lmc 0
  bool read_record(std::string_view text) {
    Scanner scanner(text);
    const std::string_view kind = scanner.word();
    const bool is_record = is_one_of(kind, {"Switch", "Ca", "Hca", "Rt"}) && scanner.integer();
    const std::optional<std::string_view> id = is_record ? scanner.between('"', '"') : std::nullopt;
    if (!id) {
      return false;
    }
    const Comment comment(scanner.rest());
    device_ = device_named(*id);
    const bool is_plain = device_ == *id && comment.description.empty();
    fabric_.devices[device_] = {kind == "Switch", std::string(is_plain ? *id : comment.description)};
    if (const std::optional<int> lid = lid_in(comment.after)) {
      fabric_.lids[*lid] = {device_};
    }
    return true;
  }

  static std::optional<int> port_number(Scanner& scanner) {
    const std::optional<int> number = parse_index(scanner.between('[', ']').value_or(""));
    scanner.between('[', ']'); // its number on the chassis
    scanner.between('(', ')'); // its GUID
    return number;
  }

  /// [1](2c90300086bcf) "S-0002c90200419cb8"[36] # lid 1308 lmc 0 "description" lid 1169 4xQDR
  bool read_port(std::string_view text) {
    Scanner scanner(text);
    const std::optional<int> number = port_number(scanner);
    if (!number || device_.empty() || !scanner.rest().starts_with('"')) {
      return false;
    }
    const std::string_view id = scanner.between('"', '"').value_or("");
    const std::optional<int> far_number = port_number(scanner);
    if (!far_number) {
      throw InputError("{}: this port's line is cut short; copy the whole listing again", document_.place(line_));
    }
    const Comment comment(scanner.rest());
    const IbPort near{device_, *number};
    const IbPort far{device_named(id), *far_number};
    const bool is_switch =
        fabric_.devices.try_emplace(far.device, IbDevice{id.starts_with("S-"), std::string(comment.description)})
            .first->second.is_switch;
    if (const std::optional<int> lid = lid_in(comment.before)) {
      fabric_.lids[*lid] = near;
    }
    if (const std::optional<int> lid = lid_in(comment.after)) {
      fabric_.lids[*lid] = {far.device, is_switch ? 0 : far.number};
    }
    BytesPerSecond rate = 0;
    for (const std::string_view word : split(comment.after)) {
      rate = std::max(rate, data_rate_of_link(word, word.substr(word.find('x') + 1)));
    }
    connect(near, far, rate);
    return true;
  }

  struct End {
    bool is_switch = false;
    int lid = 0;
    IbPort port;
  };

  static std::optional<End> parse_end(Scanner& scanner) {
    const std::string_view kind = scanner.word();
    const std::optional<int> lid = scanner.integer();
    const std::optional<int> number = scanner.integer();
    const std::optional<std::uint64_t> guid = scanner.hexadecimal();
    if (!is_one_of(kind, {"SW", "CA", "RT"}) || !lid || !number || !guid) {
      return std::nullopt;
    }
    return End{kind == "SW", *lid, {guid_text(*guid), *number}};
  }

  /// With -p: CA 134 1 0x7cfe9003003b4bde 4x EDR - SW 1719 10 0x7cfe9003009ce5b0 ( 'one' - 'other' )
  bool read_port_pair(std::string_view text) {
    Scanner scanner(text);
    const std::optional<End> near = parse_end(scanner);
    if (!near) {
      return false;
    }
    const std::string_view width = scanner.word();
    const BytesPerSecond rate = data_rate_of_link(width, scanner.word());
    const std::optional<End> far = scanner.take("-") ? parse_end(scanner) : std::nullopt;
    if (!far) { // a port with no cable still shows a rate
      return true;
    }
    const std::string_view names = trimmed(scanner.rest(), "() \t");
    const std::size_t middle = std::min(names.find("' - '"), names.size());
    for (const auto& [end, name] : {std::pair(*near, names.substr(0, middle)),
                                    std::pair(*far, names.substr(std::min(middle + 4, names.size())))}) {
      fabric_.devices.try_emplace(end.port.device, IbDevice{end.is_switch, std::string(trimmed(name, "'"))});
      fabric_.lids[end.lid] = {end.port.device, end.is_switch ? 0 : end.port.number};
    }
    connect(near->port, far->port, rate);
    return true;
  }
};

/// A second listing may be of the same subnet, or of another that joins the same hosts.
void check_related(const IbFabric& known, const IbFabric& added) {
  std::set<std::string_view> hosts;
  for (const auto& [id, device] : known.devices) {
    hosts.insert(device.is_switch ? std::string_view(id) : Scanner(device.description).word());
  }
  const auto is_known = [&](const auto& entry) {
    return hosts.contains(entry.second.is_switch ? std::string_view(entry.first)
                                                 : Scanner(entry.second.description).word());
  };
  if (!added.cables.empty() && std::ranges::none_of(added.devices, is_known)) {
    throw InputError("{} and {} have no switch or host in common; import them apart", known.place, added.place);
  }
}

} // namespace

void read_ibnetdiscover(const Document& document, Findings& findings) {
  if (IbFabric alone; !findings.discovered.cables.empty() && Reader(document, alone).first_line) {
    check_related(findings.discovered, alone);
  }
  const Reader reader(document, findings.discovered);
  if (!reader.first_line) {
    return;
  }
  const std::string place = document.place(*reader.first_line);
  if (reader.cable_lines == 0) {
    throw InputError("{}: this ibnetdiscover listing has no cables; run it on a node whose port is active", place);
  }
  findings.learned.push_back(fmt::format("{}: ibnetdiscover: {} ports with cables", place, reader.cable_lines));
}

} // namespace fabricast::importing
