#include "platforms/import/cabling.hpp"

#include <algorithm>

#include "platforms/description/lists.hpp"
#include "platforms/import/text.hpp"
#include "sim/errors.hpp"

namespace fabricast::importing {
namespace {

Cabling tree_cabling(Findings& findings) {
  Cabling cabling;
  cabling.place = findings.tree.front().place;
  cabling.is_tree = true;
  std::map<std::string, std::pair<int, const TreeSwitch*>> known;
  for (const TreeSwitch& each : findings.tree) {
    if (!known.contains(each.name)) {
      known[each.name] = {cabling.add_switch(each.name), &each};
    } else if (const TreeSwitch& first = *known[each.name].second;
               first.hosts != each.hosts || first.children != each.children) {
      throw InputError("{} and {} contradict each other about what is under switch {}; keep one", first.place,
                       each.place, each.name);
    }
  }
  std::map<std::string, const TreeSwitch*> leaves; // by host
  for (const TreeSwitch& each : findings.tree) {
    const auto& [at, first] = known[each.name];
    for (const std::string& child : first == &each ? each.children : Words()) {
      if (!known.contains(child) || child == each.name) {
        throw InputError("{}: there is no other switch '{}' to be under {}; add its line", each.place, child,
                         each.name);
      }
      cabling.cables.push_back({known[child].first, at});
    }
    for (const std::string& host : each.hosts) {
      if (const auto [leaf, is_new] = leaves.try_emplace(lower(host), first); is_new) {
        cabling.hosts.push_back({host, each.place, {at}});
      } else if (leaf->second != first) {
        findings.note(fmt::format("{} is under both {} ({}) and {} ({}); the first stands", host, leaf->second->name,
                                  leaf->second->place, each.name, each.place));
      }
    }
  }
  return cabling;
}

/// Both tools give the GUIDs of switches.
void check_same_subnet(const IbFabric& one, const IbFabric& other) {
  bool share_a_switch = false;
  for (const auto& [port, cable] : other.cables) {
    const auto same = one.cables.find(port);
    if (same == one.cables.end()) {
      continue;
    }
    share_a_switch = true;
    const std::string& left = one.devices.at(same->second.far_end.device).description;
    const std::string& right = other.devices.at(cable.far_end.device).description;
    if (same->second.far_end.number != cable.far_end.number || trimmed(left) != trimmed(right)) {
      throw InputError("{} and {} contradict each other: one cable leads to port {} of '{}', and to port {} of '{}'",
                       same->second.place, cable.place, same->second.far_end.number, left, cable.far_end.number, right);
    }
  }
  if (!share_a_switch) {
    throw InputError("{} and {} have no cable in common, so they are different fabrics; import them apart", one.place,
                     other.place);
  }
}

} // namespace

int Cabling::add_switch(std::string_view wanted) {
  const std::string base = wanted.empty() ? "switch" : plain_name(wanted);
  std::string name = base;
  while (uses_[lower(name)]++ > 0) {
    name = fmt::format("{}-{}", base, name == base ? uses_[lower(base)] : ++uses_[lower(base)]);
  }
  switches.push_back(name);
  return static_cast<int>(switches.size()) - 1;
}

Cabling cabling_of(Findings& findings) {
  const IbFabric& fabric = findings.discovered.cables.empty() ? findings.link_info : findings.discovered;
  if (fabric.cables.empty()) {
    if (!findings.tables.empty()) {
      throw InputError("{}: a forwarding table does not say where its ports lead; add the output of ibnetdiscover",
                       findings.tables.front().place);
    }
    return findings.tree.empty() ? Cabling() : tree_cabling(findings);
  }
  if (&fabric != &findings.link_info && !findings.link_info.cables.empty()) {
    check_same_subnet(fabric, findings.link_info);
  }
  Cabling cabling = infiniband_cabling(fabric, findings);
  if (!findings.tree.empty()) {
    std::set<std::string> names;
    for (const Cabling::Host& host : cabling.hosts) {
      names.insert(lower(host.name));
    }
    const Cabling tree = tree_cabling(findings);
    if (std::ranges::none_of(tree.hosts, [&](const Cabling::Host& host) { return names.contains(lower(host.name)); })) {
      throw InputError("{} and {} have no host in common; leave one of them out", fabric.place, tree.place);
    }
    findings.note(fmt::format("{} is not used, as {} shows the cables themselves", tree.place, fabric.place));
  }
  return cabling;
}

} // namespace fabricast::importing
