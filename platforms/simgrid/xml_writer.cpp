#include "platforms/simgrid/xml_writer.hpp"

#include <sstream>

#include <pugixml.hpp>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

constexpr const char* junction = "junction"; // SimGrid takes no empty route between zones

/// SimGrid's factors model TCP on Ethernet. A TCP-gamma of 0 would also lift the limits of FATPIPE links.
constexpr std::pair<const char*, const char*> no_tcp_corrections[] = {{"network/crosstraffic", "0"},
                                                                      {"network/TCP-gamma", "1e30"},
                                                                      {"network/weight-S", "0"},
                                                                      {"smpi/bw-factor", "0:1"},
                                                                      {"smpi/lat-factor", "0:1"}};

} // namespace

XmlWriter::XmlWriter(const Allocation& allocation, std::size_t most_elements)
    : allocation_(allocation), most_elements_(most_elements), document_(std::make_unique<pugi::xml_document>()) {}

XmlWriter::~XmlWriter() = default;

XmlWriter::Element XmlWriter::add_root(const std::string& name) {
  document_->append_child(pugi::node_doctype).set_value("platform SYSTEM \"https://simgrid.org/simgrid.dtd\"");
  Element platform = add(document_->internal_object(), "platform", {{"version", "4.1"}});
  Element config = add(platform, "config", {});
  for (const auto& [id, value] : no_tcp_corrections) {
    add(config, "prop", {{"id", id}, {"value", value}});
  }
  Element root = add(platform, "zone", {{"id", "machine"}, {"routing", "Full"}});
  add(root, "prop", {{"id", "name"}, {"value", name}});
  add_links(add(root, "zone", {{"id", "links"}, {"routing", "None"}})); // first, for all other zones to use
  return root;
}

XmlWriter::Element XmlWriter::add(Element parent, const char* name, Attributes attributes) {
  check_room(++elements_);
  pugi::xml_node child = pugi::xml_node(parent).append_child(name);
  for (const auto& [attribute, value] : attributes) {
    child.append_attribute(attribute) = value.c_str();
  }
  return child.internal_object();
}

void XmlWriter::add_route(Element zone, const Door& from, const Door& to, const Route& route) {
  Element element = from.zone.empty() ? add(zone, "route", {{"src", from.gateway}, {"dst", to.gateway}})
                                      : add_between(zone, "zoneRoute", from, to);
  pugi::xml_node(element).append_attribute("symmetrical") = "NO";
  add_hops(element, route);
}

void XmlWriter::add_bypass(Element zone, const Door& from, const Door& to, const Route& route) {
  add_hops(add_between(zone, "bypassZoneRoute", from, to), route);
}

void XmlWriter::add_junction(Element zone, const Door& one, const Door& other) {
  add_hops(add_between(zone, "zoneRoute", one, other), {});
}

void XmlWriter::check_room(std::size_t elements) const {
  if (elements > most_elements_) {
    throw InputError("it needs more than {} XML elements", most_elements_);
  }
}

std::string XmlWriter::text() const {
  std::ostringstream stream;
  document_->save(stream, "", pugi::format_indent);
  return std::move(stream).str();
}

void XmlWriter::add_link(Element zone, const std::string& id, BytesPerSecond rate, Seconds latency, bool shared) {
  Element link = add(zone, "link",
                     {{"id", id},
                      {"bandwidth", fmt::format("{:.12g}GBps", rate / 1e9)},
                      {"latency", fmt::format("{:.12g}ns", latency * 1e9)}});
  if (!shared) {
    pugi::xml_node(link).append_attribute("sharing_policy") = "FATPIPE";
  }
}

/// A limit for each flow is a FATPIPE, so a bond becomes two links in a row.
void XmlWriter::add_links(Element zone) {
  check_room(allocation_.links.size());
  add_link(zone, junction, 1e21, 0, false);
  for (LinkId id = 0; id < std::ssize(allocation_.links); ++id) {
    const Link& link = allocation_.links[id];
    const bool shared = link.bandwidth != unlimited;
    std::vector<std::string> ids = {allocation_.link_name(id)};
    add_link(zone, ids.front(), shared ? link.bandwidth : link.flow_limit, link.latency, shared);
    if (shared && link.flow_limit < link.bandwidth) {
      ids.push_back(ids.front() + ".cable");
      add_link(zone, ids.back(), link.flow_limit, 0, false);
    }
    link_ids_.push_back(std::move(ids));
  }
}

void XmlWriter::add_hops(Element element, const Route& route) {
  for (const LinkId link : route) {
    for (const std::string& id : link_ids_[link]) {
      add(element, "link_ctn", {{"id", id}});
    }
  }
  if (route.empty()) {
    add(element, "link_ctn", {{"id", junction}});
  }
}

XmlWriter::Element XmlWriter::add_between(Element zone, const char* name, const Door& from, const Door& to) {
  return add(zone, name, {{"src", from.zone}, {"dst", to.zone}, {"gw_src", from.gateway}, {"gw_dst", to.gateway}});
}

} // namespace fabricast
