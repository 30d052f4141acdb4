#include "platforms/faults.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "platforms/description/lists.hpp"
#include "platforms/input.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_link_faults = 4096;
constexpr std::size_t most_names_shown = 8;

/// Calls `action` with each name of a list and the share of its speed that is left: none if the list is of the dead.
template <class Action>
void for_each_fault(const Machine& machine, std::string_view key, bool is_dead, Action action) {
  static const Parameter share_left{"", "", "", Dimension::fraction, 1e-6, 1};
  for_each_entry(machine.values, key, [&](const Words& words) {
    for (const std::string& word : words) {
      const std::size_t colon = is_dead ? word.size() : word.rfind(':');
      if (colon == std::string::npos || colon == 0) {
        throw InputError("follow each name with the share of its speed that is left, like {}:50%", words.front());
      }
      const double share = is_dead ? 0 : share_left.parse_number(word.substr(colon + 1));
      for (const std::string& name : expand_names(word.substr(0, colon))) {
        action(name, share);
      }
    }
  });
}

class FaultReader {
public:
  Faults faults;

  explicit FaultReader(const Machine& machine) : machine_(machine) {
    for (const char* key : {"fault.slow-links", "fault.dead-links"}) {
      for_each_fault(machine, key, std::string_view(key) == "fault.dead-links",
                     [&](const std::string& name, double share) {
                       add_link({name, share, key});
                     });
    }
    for_each_fault(machine, "fault.slow-nodes", false,
                   [&](const std::string& name, double share) { faults.slow_nodes[machine.find_node(name)] = share; });
    for_each_fault(machine, "fault.dead-nodes", true,
                   [&](const std::string& name, double) { faults.dead_nodes.insert(machine.find_node(name)); });
  }

private:
  const Machine& machine_;
  std::map<int, std::vector<Hop>> inner_links_; // by class
  std::size_t links_ = 0;

  void add_link(LinkFault fault) {
    if (++links_ > most_link_faults) {
      throw InputError("at most {} links may have faults", most_link_faults);
    }
    const std::size_t dot = fault.name.find('.');
    const std::string node_name = fault.name.substr(0, dot);
    if (dot == std::string::npos || !machine_.looks_like_a_node(node_name)) {
      faults.cables.push_back(std::move(fault));
      return;
    }
    const NodeRef node = machine_.find_node(node_name);
    std::vector<Hop>& links = inner_links_[node.node_class];
    if (links.empty()) {
      links = build_node_graph(machine_.classes[node.node_class]).links;
    }
    const Hop& named = links[find_name("link of a node", fault.name.substr(dot + 1), names_in(links))];
    if (fault.share == 0 && named.link.kind == Cause::memory) {
      throw InputError("a node cannot run without its memory; list {} in fault.dead-nodes", node_name);
    }
    fault.name = named.name;
    faults.inner_links[node].push_back(std::move(fault));
  }
};

void slow_down(Link& link, double share) {
  link.bandwidth *= share;
  link.flow_limit *= share > 0 ? share : 1;
}

/// Every name of a cable, a bundle or a pool, with the cables that it covers.
struct CableNames {
  std::vector<std::string> names;
  std::vector<std::vector<std::int32_t>> cables;

  explicit CableNames(const Wiring& wiring) : names(wiring.pools), cables(wiring.pools.size()) {
    for (const Bundle& bundle : wiring.bundles) {
      for (const bool backward : {false, true}) {
        const std::size_t whole = add(wiring.bundle_name(bundle.cables.way(0, backward)));
        for (std::uint32_t cable = 0; cable < bundle.cables.count; ++cable) {
          const WayId way = bundle.cables.way(cable, backward);
          cables[whole].push_back(way / 2);
          if (bundle.cables.count > 1) {
            cables[add(wiring.way_name(way))].push_back(way / 2);
          }
          for (const PoolId pool : wiring.pools_of(way)) {
            if (pool != no_pool) {
              cables[pool].push_back(way / 2);
            }
          }
        }
      }
    }
  }

  std::size_t add(std::string name) {
    names.push_back(std::move(name));
    cables.emplace_back();
    return names.size() - 1;
  }
};

/// The name may as well be a misspelt link of a node.
std::string unknown_link(const Machine& machine, const std::string& name, std::vector<std::string> known) {
  const std::string node_name = name.substr(0, name.find('.'));
  const int index = parse_index(node_name.substr(node_name.rfind('-') + 1)).value_or(0);
  bool grows = false;
  for (const NodeClass& node : machine.classes) {
    for (const Hop& link : build_node_graph(node).links) {
      known.push_back(node.node_name(index) + "." + link.name);
    }
    grows = grows || !node.count;
  }
  return unknown_name("link", name, known) +
         (grows ? " The fabric is only as large as the job; --nodes or node.count enlarges it." : "");
}

} // namespace

Faults read_faults(const Machine& machine) {
  return FaultReader(machine).faults;
}

void damage_cables(const Machine& machine, Wiring& wiring) {
  if (machine.faults.cables.empty()) {
    return;
  }
  const CableNames known(wiring);
  for (const LinkFault& fault : machine.faults.cables) {
    const auto named =
        std::ranges::find_if(known.names, [&](const std::string& name) { return same_name(name, fault.name); });
    if (named == known.names.end()) {
      throw InputError("{}: {}", fault.key, unknown_link(machine, fault.name, known.names));
    }
    const std::vector<std::int32_t>& listed = known.cables[named - known.names.begin()];
    for (const std::int32_t cable : std::set(listed.begin(), listed.end())) { // a pool may hold both ways
      slow_down(wiring.cables[cable].link, fault.share);
    }
  }
}

void damage_node(const std::vector<LinkFault>& faults, NodeGraph& graph) {
  const std::vector<Edge> intact = graph.edges;
  for (const LinkFault& fault : faults) {
    const auto named =
        static_cast<LinkId>(std::ranges::find(graph.links, fault.name, &Hop::name) - graph.links.begin());
    const auto forth = std::ranges::find(intact, named, &Edge::link);
    const auto back = std::ranges::find_if(intact, [&](const Edge& edge) {
      return forth != intact.end() && edge.from == forth->to && edge.to == forth->from;
    });
    for (const LinkId link : std::set{named, back == intact.end() ? named : back->link.value_or(named)}) {
      if (fault.share > 0) {
        slow_down(graph.links[link].link, fault.share);
      } else {
        std::erase_if(graph.edges, [link](const Edge& edge) { return edge.link == link; });
      }
    }
  }
}

std::string dead_among(const std::vector<LinkFault>& faults, const std::string& prefix) {
  std::vector<std::string> names;
  for (const LinkFault& fault : faults) {
    if (fault.share == 0) {
      names.push_back(prefix + fault.name);
    }
  }
  if (names.size() > most_names_shown) {
    names[most_names_shown] = fmt::format("{} more", names.size() - most_names_shown);
    names.resize(most_names_shown + 1);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

} // namespace fabricast
