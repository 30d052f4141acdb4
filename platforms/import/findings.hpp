#pragma once

#include <map>
#include <set>

#include "platforms/import/node_facts.hpp"

namespace fabricast::importing {

/// What a tool printed about the node that it ran on.
struct Listing {
  std::string place;
  NodeFacts facts;
  std::string host; // if it says
};

/// Hosts that Slurm describes in one breath.
struct HostRecord {
  std::string place;
  std::vector<std::string> hosts;
  NodeFacts facts;
};

struct TableRow {
  std::string place, name;
  int count = 0;
  NodeFacts facts;
};

/// A switch or a block of topology.conf.
struct TreeSwitch {
  std::string place, name;
  std::vector<std::string> hosts, children;
};

/// One end of an InfiniBand cable.
struct IbPort {
  std::string device; // a GUID in hexadecimal, or whatever else names it
  int number = 0;

  bool operator==(const IbPort&) const = default;
  bool operator<(const IbPort& other) const {
    return device == other.device ? number < other.number : device < other.device;
  }
};

struct IbDevice {
  bool is_switch = false;
  std::string description;
};

struct IbCable {
  IbPort far_end;
  BytesPerSecond rate = 0; // none if it is not stated
  std::string place;
};

struct IbTable {
  std::string place, device;
  std::vector<std::pair<int, int>> ports; // for each LID
};

/// An InfiniBand subnet as one kind of tool reports it.
struct IbFabric {
  std::string place;
  std::map<std::string, IbDevice> devices;
  std::map<IbPort, IbCable> cables; // from both ends
  std::map<int, IbPort> lids;

  /// Throws InputError if either port already has another cable.
  void connect(const IbPort& one, const IbPort& other, BytesPerSecond rate, const std::string& where);
};

/// All that the readers found, before it is merged.
struct Findings {
  std::vector<Listing> listings;
  std::vector<HostRecord> records;
  std::vector<TableRow> rows;
  std::map<std::string, std::set<std::string>> partitions; // hosts, or classes of a table
  std::vector<TreeSwitch> tree;
  IbFabric discovered, link_info; // they name adapters differently, so they are read apart
  std::vector<IbTable> tables;
  std::int64_t names_listed = 0;

  std::vector<std::string> learned; // a line on each output that was recognised
  std::vector<std::string> notes;   // on what was left out or decided

  /// The hosts of a Slurm list. Throws InputError once the lists have named more than any machine has.
  std::vector<std::string> hosts_in(std::string_view list);
  void add_listing(Listing listing, std::string_view format);
  void note(const std::string& text);
};

} // namespace fabricast::importing
