#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/allocation.hpp"

namespace pugi {
class xml_document;
struct xml_node_struct;
} // namespace pugi

namespace fabricast {

using Route = std::vector<LinkId>;

/// A zone, and the host or router through which a route leaves or enters it. A bare host or router has no zone.
struct Door {
  std::string zone;
  std::string gateway;
};

/// Writes the elements of a SimGrid platform over an allocation's links. Throws InputError beyond `most_elements`.
class XmlWriter {
public:
  using Element = pugi::xml_node_struct*;
  using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

  XmlWriter(const Allocation& allocation, std::size_t most_elements);
  ~XmlWriter();

  /// Writes the settings and the links, and returns the zone for all others.
  Element add_root(const std::string& name);
  Element add(Element parent, const char* name, Attributes attributes);
  /// One way.
  void add_route(Element zone, const Door& from, const Door& to, const Route& route);
  void add_bypass(Element zone, const Door& from, const Door& to, const Route& route);
  /// A route both ways that costs nothing.
  void add_junction(Element zone, const Door& one, const Door& other);

  void check_room(std::size_t elements) const;
  std::string text() const;

private:
  const Allocation& allocation_;
  const std::size_t most_elements_;
  std::size_t elements_ = 0;
  std::unique_ptr<pugi::xml_document> document_;
  std::vector<std::vector<std::string>> link_ids_; // one or two for each of our links

  void add_link(Element zone, const std::string& id, BytesPerSecond rate, Seconds latency, bool shared);
  void add_links(Element zone);
  void add_hops(Element element, const Route& route);
  Element add_between(Element zone, const char* name, const Door& from, const Door& to);
};

} // namespace fabricast
