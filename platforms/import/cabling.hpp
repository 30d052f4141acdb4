#pragma once

#include "platforms/import/findings.hpp"

namespace fabricast::importing {

/// The switches, cables and hosts of a fabric, whichever tool listed them.
struct Cabling {
  struct Cable {
    int from = 0, to = 0; // switches; in a tree, the lower first
    BytesPerSecond rate = 0;
  };
  struct Host {
    std::string name, place;
    std::vector<int> switches; // for each NIC; in a tree, one for all
    NodeFacts facts;
  };
  struct Forward {
    int cable = 0;
    bool is_backward = false;
    int host = 0, nic = 0;
  };

  std::string place;    // empty if no file shows a fabric
  bool is_tree = false; // from Slurm, which says what is joined, but not by how many cables
  std::vector<std::string> switches;
  std::vector<Cable> cables;
  std::vector<Host> hosts;
  std::vector<Forward> forwards;

  /// Under a name that is plain and its own.
  int add_switch(std::string_view wanted);

private:
  std::map<std::string, int> uses_; // of each name, in lower case
};

/// From InfiniBand's tools if there are any, else from Slurm's topology. Throws InputError.
Cabling cabling_of(Findings& findings);

/// With the forwarding tables.
Cabling infiniband_cabling(const IbFabric& fabric, Findings& findings);

} // namespace fabricast::importing
