#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "platforms/description/lists.hpp"
#include "platforms/fabric/shortest_paths.hpp"
#include "platforms/import/text.hpp"
#include "platforms/import/values.hpp"

namespace fabricast::importing {
namespace {

constexpr std::size_t most_islands_in_mesh = 32;

/// An entry for each few patterns, so that lines stay short.
void add_entries(const std::string& first_word, const std::vector<std::string>& names, Words& entries) {
  constexpr std::size_t longest_line = 110;
  const std::size_t entries_before = entries.size();
  for (const std::string& pattern : compress_names(names)) {
    if (entries.size() == entries_before || entries.back().size() + pattern.size() > longest_line) {
      entries.push_back(first_word);
    }
    entries.back() += " " + pattern;
  }
}

/// By NIC, then by host, which compresses best.
struct NicNames {
  std::map<std::string, std::vector<std::string>> hosts; // by suffix

  std::vector<std::string> in_order() {
    std::vector<std::string> names;
    for (auto& [suffix, some] : hosts) {
      std::ranges::sort(some, naturally_before);
      for (const std::string& host : some) {
        names.push_back(host + suffix);
      }
    }
    return names;
  }
};

class GraphWriter {
public:
  GraphWriter(Cabling cabling, const std::vector<Group>& groups, const Description& machine, Findings& findings)
      : cabling_(std::move(cabling)), taper_(machine.classes.front().values.number("fabric.taper")) {
    for (std::size_t i = 0; i < groups.size(); ++i) {
      for (const std::string& host : groups[i].hosts) {
        nics_[lower(host)] = machine.classes[i].values.integer("nic.count");
      }
    }
    attach_hosts(groups, findings);
    if (cabling_.is_tree) {
      widen_tree();
    } else {
      for (const Cabling::Cable& cable : cabling_.cables) {
        ++bundles_[{cable.from, cable.to}][cable.rate];
      }
    }
    join_islands();
  }

  void write(ValueWriter& out) {
    out.learn("fabric.topology", "graph", cabling_.place);
    if (!bundles_.empty()) {
      out.follow("fabric.cables", cables(),
                 Fact<int>{0, cabling_.place, fmt::to_string(fmt::join(cable_doubts_, "; "))});
    }
    Words entries;
    for (auto& [at, names] : attached_) {
      add_entries(cabling_.switches[at], names.in_order(), entries);
    }
    out.follow("fabric.attach", fmt::to_string(fmt::join(entries, "\n")), Fact<int>{0, cabling_.place, attach_doubt_});
    if (!cabling_.forwards.empty()) {
      out.learn("fabric.forwarding", forwarding(), "the forwarding tables");
      out.learn("fabric.routing", "static", "the forwarding tables");
    } else if (!bundles_.empty()) {
      out.assume("fabric.routing", "static", "no forwarding tables are given, so routes are shortest paths");
    }
  }

private:
  Cabling cabling_;
  const double taper_;
  std::map<std::string, int> nics_; // by host, for those in the machine
  std::map<int, NicNames> attached_;
  std::vector<double> nics_below_; // by switch
  std::map<std::pair<int, int>, std::map<BytesPerSecond, int>> bundles_;
  std::vector<std::string> cable_doubts_;
  std::string attach_doubt_;

  static std::string suffix(int nic) { return ".nic" + std::to_string(nic); }

  void attach_hosts(const std::vector<Group>& groups, Findings& findings) {
    std::set<std::string> cabled;
    for (const Cabling::Host& host : cabling_.hosts) {
      cabled.insert(lower(host.name));
    }
    std::vector<std::string> loose;
    for (const Group& group : groups) {
      std::ranges::copy_if(group.hosts, std::back_inserter(loose),
                           [&](const auto& host) { return !cabled.contains(lower(host)); });
    }
    if (!loose.empty()) {
      const int spare = cabling_.add_switch("unlisted");
      for (const std::string& host : loose) {
        cabling_.hosts.push_back({host, "", {spare}});
      }
      attach_doubt_ =
          fmt::format("{} hosts are on no switch in {}, and get one of their own", loose.size(), cabling_.place);
      findings.note("On no switch: " + some_of(loose));
    }
    nics_below_.resize(cabling_.switches.size());
    for (const Cabling::Host& host : cabling_.hosts) {
      const int nics = nics_in(host);
      const bool has_one_switch = std::ranges::count(host.switches, host.switches.front()) == std::ssize(host.switches);
      for (int nic = 0; nic < nics; ++nic) {
        const int at = host.switches[nic % host.switches.size()];
        ++nics_below_[at];
        if (nic == 0 || !has_one_switch) {
          attached_[at].hosts[has_one_switch ? "" : suffix(nic)].push_back(host.name);
        }
      }
    }
  }

  int nics_in(const Cabling::Host& host) const {
    const auto found = nics_.find(lower(host.name));
    return found == nics_.end() ? 0 : found->second;
  }

  static int cables_for(double nics) {
    check_cable_count(nics);
    return std::max(1, static_cast<int>(std::ceil(nics - 1e-9)));
  }

  /// From the leaves up, each switch gets as many cables up as it has NICs below, over the taper at the leaves.
  void widen_tree() {
    std::vector<std::vector<int>> parents(cabling_.switches.size());
    std::vector<int> waiting(parents.size());
    for (const Cabling::Cable& cable : cabling_.cables) {
      parents[cable.from].push_back(cable.to);
      ++waiting[cable.to];
    }
    std::vector<int> ready;
    for (int at = 0; at < std::ssize(parents); ++at) {
      ready.insert(ready.end(), waiting[at] == 0 ? 1 : 0, at);
      nics_below_[at] /= taper_;
    }
    for (std::size_t next = 0; next < ready.size(); ++next) {
      const int at = ready[next];
      for (const int parent : parents[at]) {
        const double share = nics_below_[at] / parents[at].size();
        bundles_[{at, parent}][0] = cables_for(share);
        nics_below_[parent] += share;
        ready.insert(ready.end(), --waiting[parent] == 0 ? 1 : 0, parent);
      }
    }
    if (ready.size() < parents.size()) {
      throw InputError("{}: some switches are under each other in a circle; list each under those above it",
                       cabling_.place);
    }
    if (!bundles_.empty()) {
      cable_doubts_.push_back(fmt::format("Slurm does not count cables, so these give a taper of {:g}:1", taper_));
    }
  }

  /// A job could not otherwise span them. Each is joined at the switch that is farthest from its hosts.
  void join_islands() {
    Wiring wiring;
    wiring.switches = cabling_.switches;
    for (const auto& [ends, rates] : bundles_) {
      wiring.join(ends.first, ends.second, {Link()});
    }
    std::vector<SwitchId> leaves;
    leaves.reserve(attached_.size());
    for (const auto& [at, names] : attached_) {
      leaves.push_back(at);
    }
    const std::vector<int> levels = ShortestPaths(wiring).hops_from(leaves);
    const std::vector<SwitchId> island_of = islands_of(wiring, [](const Cable&) { return true; });
    struct Island {
      int top = 0;
      double nics = 0;
    };
    std::map<SwitchId, Island> islands;
    for (int at = 0; at < std::ssize(levels); ++at) {
      if (levels[at] != unreachable) {
        Island& island = islands.try_emplace(island_of[at], Island{at}).first->second;
        island.top = levels[at] > levels[island.top] ? at : island.top;
        island.nics += levels[at] == 0 ? nics_below_[at] : 0;
      }
    }
    const bool is_mesh = islands.size() <= most_islands_in_mesh;
    for (auto one = islands.begin(); one != islands.end() && (is_mesh || one == islands.begin()); ++one) {
      for (auto other = std::next(one); other != islands.end(); ++other) {
        const double nics = is_mesh ? std::min(one->second.nics, other->second.nics) : other->second.nics;
        bundles_[{one->second.top, other->second.top}][0] = cables_for(nics);
      }
    }
    if (islands.size() > 1) {
      cable_doubts_.push_back(fmt::format(
          "nothing joins the {} parts of the fabric, so cables are added between their top switches", islands.size()));
    }
  }

  /// Parallel cables are numbered in the order of their rates.
  std::string cables() const {
    std::map<std::tuple<int, BytesPerSecond, int>, std::vector<std::string>> lines; // by upper switch, rate and count
    for (const auto& [ends, rates] : bundles_) {
      for (const auto& [rate, count] : rates) {
        lines[{ends.second, rate, count}].push_back(cabling_.switches[ends.first]);
      }
    }
    Words entries;
    for (const auto& [line, names] : lines) {
      const auto [upper, rate, count] = line;
      for (const std::string& pattern : compress_names(names)) {
        entries.push_back(fmt::format("{} {}{}{}", pattern, cabling_.switches[upper],
                                      count > 1 ? fmt::format(" x{}", count) : "",
                                      rate > 0 ? " " + rate_word(rate) : ""));
      }
    }
    return fmt::to_string(fmt::join(entries, "\n"));
  }

  std::string forwarding() const {
    std::map<std::pair<int, int>, std::map<BytesPerSecond, int>> seen;
    std::vector<std::string> numbers; // of each cable among its parallels
    for (const Cabling::Cable& cable : cabling_.cables) {
      int slower = 0;
      int all = 0;
      for (const auto& [rate, count] : bundles_.at({cable.from, cable.to})) {
        slower += rate < cable.rate ? count : 0;
        all += count;
      }
      numbers.push_back(all > 1 ? fmt::format(".{}", slower + seen[{cable.from, cable.to}][cable.rate]++) : "");
    }
    std::map<std::string, NicNames> ways;
    for (const Cabling::Forward& forward : cabling_.forwards) {
      const Cabling::Cable& cable = cabling_.cables[forward.cable];
      const Cabling::Host& host = cabling_.hosts[forward.host];
      const auto [from, to] = forward.is_backward ? std::pair(cable.to, cable.from) : std::pair(cable.from, cable.to);
      if (const int nics = nics_in(host); forward.nic < nics) {
        ways[fmt::format("{}-to-{}{}", cabling_.switches[from], cabling_.switches[to], numbers[forward.cable])]
            .hosts[nics > 1 ? suffix(forward.nic) : ""]
            .push_back(host.name);
      }
    }
    Words entries;
    for (auto& [way, names] : ways) {
      add_entries(way, names.in_order(), entries);
    }
    return fmt::to_string(fmt::join(entries, "\n"));
  }
};

} // namespace

void describe_fabric(Cabling cabling, const std::vector<Group>& groups, Description& machine, Findings& findings) {
  ValueWriter out(machine.common);
  if (cabling.place.empty()) {
    out.assume("fabric.topology", "fat-tree", "no file shows the switches");
  } else {
    GraphWriter(std::move(cabling), groups, machine, findings).write(out);
  }
}

} // namespace fabricast::importing
