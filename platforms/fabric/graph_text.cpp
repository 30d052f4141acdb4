#include "platforms/fabric/graph_text.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "platforms/description/lists.hpp"
#include "platforms/input.hpp"

namespace fabricast {
namespace {

constexpr SwitchId unattached = -1;
constexpr std::int64_t most_table_lines = 1 << 24;

struct Nic {
  NodeRef node;
  int nic = 0;
};

/// Those that follow the first word of an entry: "node-3.nic1" is one NIC, and "node-3" all of a node's.
std::vector<Nic> nics_in(const Words& words, const Machine& machine, int fabric) {
  if (words.size() < 2) {
    throw InputError("name the nodes after '{}', like node-[0-15] or node-3.nic1", words.front());
  }
  std::vector<Nic> nics;
  for (std::size_t word = 1; word < words.size(); ++word) {
    for (const std::string& name : expand_names(words[word])) {
      const std::size_t dot = name.find('.');
      const NodeRef ref = machine.find_node(name.substr(0, dot));
      const NodeClass& node = machine.classes[ref.node_class];
      if (node.fabric != fabric) {
        throw InputError("'{}' is on another fabric; give its class the same fabric.name", name);
      }
      const std::size_t found_before = nics.size();
      for (int nic = 0; nic < node.nics; ++nic) {
        if (dot == std::string::npos || same_name(name.substr(dot + 1), "nic" + std::to_string(nic))) {
          nics.push_back({ref, nic});
        }
      }
      if (nics.size() == found_before) {
        throw InputError("there is no '{}'; class {} has nic0 to nic{}", name, node.name, node.nics - 1);
      }
      check_cable_count(static_cast<double>(nics.size()));
    }
  }
  return nics;
}

/// The cables that "[xCOUNT] [RATE]" stands for, after the two switches of an entry.
std::vector<Link> cables_in(const Words& words, const FabricPlan& plan, Link cable) {
  if (words.size() < 2) {
    throw InputError("write two switches, then perhaps a count and a rate, like 'leaf0 spine1 x2 200Gb/s'");
  }
  auto rest = words.begin() + 2;
  int count = 1;
  if (rest != words.end() && rest->starts_with('x')) {
    count = parse_index(rest++->substr(1)).value_or(0);
    if (count < 1) {
      throw InputError("write a count of cables like x2");
    }
    check_cable_count(count);
  }
  if (rest != words.end()) {
    const double rate = find_key("nic.bandwidth").parse(fmt::format("{}", fmt::join(rest, words.end(), " "))).number;
    cable.bandwidth = rate * plan.values().number("nic.efficiency");
  }
  return {static_cast<std::size_t>(count), cable};
}

template <class Id>
Id find_named(std::string_view what, const std::string& name, const std::map<std::string, Id>& known) {
  if (const auto found = known.find(name); found != known.end()) {
    return found->second;
  }
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const auto& entry : known) {
    names.push_back(entry.first);
  }
  return known.at(names[find_name(what, name, names)]);
}

/// Before the tables take time and memory. The nodes of one pattern are taken to have as many NICs as its first.
void check_table_size(const FabricPlan& plan) {
  std::int64_t pairs = 0;
  for_each_entry(plan.values(), "fabric.forwarding", [&](const Words& words) {
    for (std::size_t word = 1; word < words.size(); ++word) {
      const auto [count, first] = count_names(words[word]);
      pairs += count * std::ssize(nics_in({words.front(), first}, plan.machine, plan.counts.begin()->first));
    }
    if (pairs > most_table_lines) {
      throw InputError("the tables may hold {} pairs of switch and NIC; leave out the shortest paths",
                       most_table_lines);
    }
  });
}

std::uint64_t table_key(SwitchId at, const Port& to) {
  return static_cast<std::uint64_t>(at) << 32U | to.number;
}

} // namespace

GraphText::GraphText(const FabricPlan& plan, Wiring& wiring) : machine_(plan.machine) {
  check_table_size(plan);
  read_cables(plan, wiring);
  read_attachments(plan, wiring);
  read_tables(plan, wiring);
}

const Port& GraphText::port(NodeRef node, int nic) const {
  return ports_.at(node.node_class)[node.index * machine_.classes[node.node_class].nics + nic];
}

std::optional<WayId> GraphText::forwarded(SwitchId at, const Port& to) const {
  const auto entry = tables_.find(table_key(at, to));
  return entry == tables_.end() ? std::nullopt : std::optional(entry->second);
}

void GraphText::read_cables(const FabricPlan& plan, Wiring& wiring) {
  const auto switches_in = [&](const std::string& word) {
    std::vector<SwitchId> ids;
    for (const std::string& name : expand_names(word)) {
      ids.push_back(switches_.contains(name) ? switches_[name]
                                             : switches_[name] = wiring.add_switch(plan.prefix + name));
    }
    return ids;
  };
  const Link usual = plan.cables(1).front();
  std::map<std::pair<SwitchId, SwitchId>, std::vector<Link>> bundles;
  double total = 0;
  for_each_entry(plan.values(), "fabric.cables", [&](const Words& words) {
    const std::vector<Link> cables = cables_in(words, plan, usual);
    const std::vector<SwitchId> ones = switches_in(words[0]);
    const std::vector<SwitchId> others = switches_in(words[1]);
    check_cable_count(total += static_cast<double>(ones.size() * others.size()) * static_cast<double>(cables.size()));
    std::set<std::pair<SwitchId, SwitchId>> pairs; // "r[0-3] r[0-3]" joins each pair once
    for (const SwitchId one : ones) {
      for (const SwitchId other : others) {
        if (const std::pair<SwitchId, SwitchId> ends = std::minmax(one, other);
            one != other && pairs.insert(ends).second) {
          bundles[ends].insert(bundles[ends].end(), cables.begin(), cables.end());
        }
      }
    }
    if (pairs.empty()) {
      throw InputError("a cable must join two different switches");
    }
  });
  for (const auto& [ends, cables] : bundles) {
    wiring.join(ends.first, ends.second, cables);
  }
}

void GraphText::read_attachments(const FabricPlan& plan, Wiring& wiring) {
  for (const auto& [node_class, count] : plan.counts) {
    check_cable_count(static_cast<double>(count) * machine_.classes[node_class].nics);
    ports_[node_class].assign(std::size_t{1} * count * machine_.classes[node_class].nics, {unattached});
  }
  std::map<std::pair<SwitchId, int>, std::vector<Port*>> rails; // by switch and NIC, the order of the ports' numbers
  for_each_entry(plan.values(), "fabric.attach", [&](const Words& words) {
    if (switches_.empty()) { // a lone switch has no cable to name it
      switches_[words.front()] = wiring.add_switch(plan.prefix + words.front());
    }
    const SwitchId at = find_named("switch", words.front(), switches_);
    for (const auto& [ref, nic] : nics_in(words, machine_, plan.counts.begin()->first)) {
      const NodeClass& node = machine_.classes[ref.node_class];
      Port& attached = ports_[ref.node_class][ref.index * node.nics + nic];
      if (attached.at != unattached) {
        throw InputError("{}.nic{} is already on {}", node.node_name(ref.index), nic, wiring.switches[attached.at]);
      }
      attached.at = at;
      rails[{at, nic}].push_back(&attached);
    }
  });
  std::uint32_t number = 0;
  for (const auto& [place, ports] : rails) {
    for (Port* each : ports) {
      each->number = number++;
    }
    if (leaves.empty() || leaves.back() != place.first) {
      leaves.push_back(place.first);
    }
  }
  for (const auto& [node_class, ports] : ports_) {
    const NodeClass& node = machine_.classes[node_class];
    if (const auto loose = std::ranges::find(ports, unattached, &Port::at); loose != ports.end()) {
      const auto [index, nic] = std::div(static_cast<int>(loose - ports.begin()), node.nics);
      throw InputError("{}.nic{} is on no switch; add it to fabric.attach", node.node_name(index), nic);
    }
  }
}

void GraphText::read_tables(const FabricPlan& plan, const Wiring& wiring) {
  std::map<std::string, WayId> ways;
  for_each_entry(plan.values(), "fabric.forwarding", [&](const Words& words) {
    for (WayId way = ways.empty() ? 0 : wiring.ways(); way < wiring.ways(); ++way) {
      ways[wiring.way_name(way)] = way;
    }
    const WayId way = find_named("link", words.front(), ways);
    for (const auto& [node, nic] : nics_in(words, machine_, plan.counts.begin()->first)) {
      tables_[table_key(wiring.start_of(way), port(node, nic))] = way;
    }
  });
}

void count_attached_nodes(Machine& machine, int fabric) {
  const Values& values = machine.classes[fabric].values;
  if (!values.has("fabric.attach")) {
    throw InputError(
        "a graph needs its wiring, like fabric.cables = \"leaf[0-1] spine x4\" and fabric.attach = "
        "\"leaf0 node-[0-3]; leaf1 node-[4-7]\"");
  }
  std::vector<int> counts(machine.classes.size(), 1);
  for_each_entry(values, "fabric.attach", [&](const Words& words) {
    for (const auto& [node, nic] : nics_in(words, machine, fabric)) {
      counts[node.node_class] = std::max(counts[node.node_class], node.index + 1);
    }
  });
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (NodeClass& node = machine.classes[i]; node.fabric == fabric) {
      node.count = node.count.value_or(counts[i]);
    }
  }
}

} // namespace fabricast
