#include "platforms/import/readers/ib_rates.hpp"
#include "platforms/import/readers/readers.hpp"

namespace fabricast::importing {

/// Also reads dump_fts and OpenSM's dump of its tables, which repeat the same form for each switch.
void read_ibroute(const Document& document, Findings& findings) {
  constexpr std::uint64_t highest_lid = 0xbfff;
  const std::size_t tables_before = findings.tables.size();
  bool in_table = false;
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    Scanner scanner(document.lines()[line]);
    if (scanner.take("Unicast lids")) {
      const std::optional<std::uint64_t> guid = scanner.pass("guid") ? scanner.hexadecimal() : std::nullopt;
      if (!guid) {
        throw InputError("{}: this forwarding table does not give its switch's GUID; run ibroute again",
                         document.place(line));
      }
      findings.tables.push_back({document.place(line), guid_text(*guid)});
      in_table = true;
    } else if (scanner.take("Multicast") || contains(scanner.rest(), "lids dumped")) {
      in_table = false;
    } else if (in_table && scanner.rest().starts_with("0x")) {
      const std::uint64_t lid = scanner.hexadecimal().value_or(0);
      if (const std::optional<int> port = parse_index(scanner.word()); port && lid <= highest_lid) {
        findings.tables.back().ports.emplace_back(static_cast<int>(lid), *port);
      }
    }
  }
  if (findings.tables.size() > tables_before) {
    // A file for each switch is usual, so one line counts them all.
    std::erase_if(findings.learned, [](const std::string& each) { return each.ends_with(" of ibroute"); });
    findings.learned.push_back(fmt::format("{} and on: {} forwarding tables of ibroute", findings.tables.front().place,
                                           findings.tables.size()));
  }
}

} // namespace fabricast::importing
