#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platforms/description/description.hpp"

namespace fabricast {

template <class Whole>
Whole divide_up(Whole count, Whole per_group) {
  return (count + per_group - 1) / per_group;
}

/// Like nodes. Its values include those of its parts.
struct NodeClass {
  std::string name;
  std::string place;
  std::string host_prefix; // its nodes are PREFIX-0, PREFIX-1 and so on
  Values values;
  std::vector<std::string> notes;
  std::optional<int> count;                       // none: as many as asked for
  int sockets = 0, cores = 0, gpus = 0, nics = 0; // for each node
  std::vector<std::string> host_names;            // of its first nodes, if it has any
  int fabric = 0;                                 // the first class on the same fabric

  /// What one NIC port, and so one cable of the fabric above it, carries.
  BytesPerSecond port_rate() const { return values.number("nic.bandwidth") * values.number("nic.efficiency"); }
  /// Sustained, of one socket or one GPU.
  BytesPerSecond memory_rate(Device device) const;
  std::string node_name(int index) const {
    return index < std::ssize(host_names) ? host_names[index] : host_prefix + "-" + std::to_string(index);
  }
};

/// A node of a platform: the `index`th of a class.
struct NodeRef {
  std::int32_t node_class = 0;
  std::int32_t index = 0;

  bool operator==(const NodeRef&) const = default;
  bool operator<(const NodeRef& other) const {
    return std::pair(node_class, index) < std::pair(other.node_class, other.index);
  }
};

struct LinkFault {
  std::string name;
  double share = 0; // of its rate that is left; none if it is dead
  std::string key;  // that lists it
};

/// What is broken in a machine.
struct Faults {
  std::vector<LinkFault> cables;                         // of the fabric
  std::map<NodeRef, std::vector<LinkFault>> inner_links; // named within their node
  std::map<NodeRef, double> slow_nodes;                  // the share of their speed that is left
  std::set<NodeRef> dead_nodes;

  double speed_of(NodeRef node) const { return slow_nodes.contains(node) ? slow_nodes.at(node) : 1; }
};

/// The one description of a machine, complete and checked.
struct Machine {
  std::string name;
  std::string description;
  std::vector<NodeClass> classes;
  std::vector<PartitionSummary> partitions;
  Values values; // noise, background and library settings
  Faults faults;

  /// Throws InputError if a class lacks a value or the classes of a fabric disagree.
  explicit Machine(Description described);

  int find_class(std::string_view class_name) const;
  /// From a name like "b710-12", or one in node.names.
  NodeRef find_node(std::string_view node_name) const;
  /// A class and any number.
  bool looks_like_a_node(std::string_view node_name) const { return split_node_name(node_name).has_value(); }

private:
  std::map<std::string, NodeRef> named_nodes_; // in lower case

  void name_nodes(int node_class);
  std::optional<NodeRef> split_node_name(std::string_view node_name) const;
};

} // namespace fabricast
