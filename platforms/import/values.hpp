#pragma once

#include "platforms/description/description.hpp"
#include "platforms/import/groups.hpp"
#include "sim/errors.hpp"

namespace fabricast::importing {

/// Sets values with their origins, and never over one that the user gave.
class ValueWriter {
public:
  explicit ValueWriter(Values& values) : values_(values) {}

  void assume(const std::string& key, const std::string& text, const std::string& reason);
  void learn(const std::string& key, const std::string& text, const std::string& place);
  /// Learned or assumed, as `fact` is.
  template <class Type>
  void follow(const std::string& key, const std::string& text, const Fact<Type>& fact) {
    fact.is_firm() ? learn(key, text, fact.place) : assume(key, text, fact.doubt);
  }
  bool is_users(const std::string& key) const;

private:
  Values& values_;

  void set(const std::string& key, const std::string& text, Origin origin, const std::string& source);
};

/// The counts and parts of a class, which `--set` may then change.
Entry class_of(const Group& group, const Description& catalog);

/// What follows from those: its cores, its PCIe tree and its NVLinks.
void complete_class(Entry& entry, const NodeFacts& facts, const Description& catalog);

/// The RDMA devices of a layout that are the node's NICs, in order.
std::vector<const PlacedDevice*> nics_in_use(const NodeFacts& facts);
std::string layout_text(const NodeFacts& facts, int sockets);
void describe_nvlinks(const Fact<Nvlinks>& nvlinks, int most_links, ValueWriter& out);

/// The graph's cables, attachments and tables, or a fat tree if no file shows a fabric.
void describe_fabric(Cabling cabling, const std::vector<Group>& groups, Description& machine, Findings& findings);

/// "200Gb/s"
inline std::string rate_word(BytesPerSecond rate) {
  return fmt::format("{:.6g}Gb/s", rate / gigabit_per_s);
}

} // namespace fabricast::importing
