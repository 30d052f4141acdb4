#pragma once

#include <string>
#include <vector>

#include "sim/allocation.hpp"
#include "sim/outcome.hpp"

// The members are named as in the page's data: see web/documents.d.ts.

namespace fabricast::report {

/// What one direction of a link carried. Where it stands for several links, they are those of the busiest.
struct Load {
  std::string name;
  Bytes bytes = 0;
  BytesPerSecond bandwidth_bytes_per_s = 0;
  double utilisation = 0;
  int links = 0;
  double mean_utilisation = 0;

  void add(const Load& other);
};

/// Both directions of a cable or bus. Where nothing could limit a flow, their `links` are 0.
struct Wire {
  int from = 0, to = 0;
  std::string kind;
  Load forward, backward;
};

struct Box {
  std::string name;
  std::string kind;
  int level = 0; // in a fabric: 0 for nodes, 1 for their switches, and so on
  int count = 1; // of the nodes or switches that it stands for
};

struct LinkMap {
  std::string name;
  std::vector<Box> boxes;
  std::vector<Wire> wires;
};

struct LinkMaps {
  std::vector<LinkMap> nodes; // those that carried data, the busiest first
  LinkMap fabric;             // empty for a job on one node
};

/// Lays the loads on the job's nodes and switches, gathering those of a large job. A SimGrid XML platform has no maps.
LinkMaps map_links(const Allocation& allocation, const std::vector<LinkLoad>& loads);

/// Its name on the machine, or its number within the job.
std::string node_name(const Allocation& allocation, std::int32_t node);

} // namespace fabricast::report
