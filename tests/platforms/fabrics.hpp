#pragma once

#include <set>

#include "tests/platforms/jobs.hpp"

namespace fabricast::test {

inline constexpr BytesPerSecond cable = 12.3e9;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Job one_rank_per_nic(int nodes, int nics, const Words& settings, OptionValues options = {}) {
  options.insert({{"nodes", std::to_string(nodes)}, {"ranks-per-node", std::to_string(nics)}});
  return place(options, settings + Words{fmt::format("nic.count={}", nics)});
}

/// The part of a route between switches.
inline std::vector<LinkId> fabric_route(const Job& job, Rank from, Rank to) {
  std::vector<LinkId> links = job.route(from, to);
  std::erase_if(links, [&](LinkId link) { return job->links.at(link).kind != Cause::fabric; });
  return links;
}

inline Words fabric_names(const Job& job, Rank from, Rank to) {
  Words names;
  for (const LinkId link : fabric_route(job, from, to)) {
    names.push_back(job->link_name(link));
  }
  return names;
}

template <class Action>
void for_each_pair(const Job& job, Action action) {
  for (Rank from = 0; from < job->ranks(); ++from) {
    for (Rank to = 0; to < job->ranks(); ++to) {
      action(from, to);
    }
  }
}

inline std::map<LinkId, int> flows_of_shift(const Job& job, Rank shift) {
  std::map<LinkId, int> flows;
  for (Rank rank = 0; rank < job->ranks(); ++rank) {
    for (const LinkId link : fabric_route(job, rank, (rank + shift) % job->ranks())) {
      ++flows[link];
    }
  }
  return flows;
}

/// How many times slower than its own cable the worst fabric link makes a shift of all ranks.
inline double slowdown(const Job& job, Rank shift) {
  double worst = 0;
  for (const auto& [link, count] : flows_of_shift(job, shift)) {
    worst = std::max(worst, count * cable / job->links[link].bandwidth);
  }
  return worst;
}

/// A small fabric for 32 nodes, and a cable that a job on all of them uses.
struct Sample {
  Words settings;
  std::string used_cable;
  Words routings = {"static", "adaptive", "hashed"};
};

inline std::vector<Sample> every_kind() {
  const Words small = {"fabric.nodes-per-leaf=4"};
  return {{small + Words{"fabric.levels=3", "fabric.leaves-per-pod=2"}, "node.leaf0.up1"},
          {small + Words{"fabric.topology=rail-optimised"}, "node.rail0.leaf0.up1"},
          {{"fabric.topology=dragonfly", "fabric.nodes-per-leaf=2", "fabric.local-cables=1"},
           "group0.router0-to-group0.router1"},
          {small + Words{"fabric.topology=dragonfly+", "fabric.group-size=2"}, "group0.leaf0-to-group0.spine1"},
          {{"fabric.topology=torus", "fabric.shape=4x4x2"}, "router0_0_0-to-router1_0_0", {"static", "hashed"}},
          {{"fabric.topology=graph", "fabric.cables=leaf[0-2] spine[0-1] x2",
            "fabric.attach=leaf0 node-[0-9]; leaf1 node-[10-19]; leaf2 node-[20-31]"},
           "leaf0-to-spine1.0"}};
}

/// Calls `action` with the settings of each kind and routing, and that kind's cable.
template <class Action>
void for_each_fabric(Action action) {
  for (const Sample& sample : every_kind()) {
    for (const std::string& routing : sample.routings) {
      const std::string context = sample.used_cable + ", " + routing;
      INFO(context);
      action(sample.settings + Words{"fabric.routing=" + routing}, sample.used_cable);
    }
  }
}

} // namespace fabricast::test
