#include "platforms/simgrid/xml_file.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <pugixml.hpp>
#include <simgrid/s4u/Engine.hpp>

#include "platforms/input.hpp"
#include "sim/simgrid/engine.hpp"
#include "sim/temporary_file.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_file_bytes = 1'000'000'000;
// SimGrid insists on both, and takes few of the forms that editors write.
constexpr const char* prolog = R"(<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">)";

std::string place_at(const std::string& path, const std::string& text, std::ptrdiff_t offset) {
  const auto end = text.begin() + std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(text));
  return fmt::format("{}:{}", path, std::count(text.begin(), end, '\n') + 1);
}

/// Throws InputError at the first element that SimGrid could not take; `current` is that element.
class Checker final : public pugi::xml_tree_walker {
public:
  pugi::xml_node current;

  bool for_each(pugi::xml_node& node) override {
    current = node;
    const std::string_view element = node.name();
    if (depth() > deepest_nesting) {
      throw InputError("elements may be nested at most {} deep", deepest_nesting);
    }
    for (const pugi::xml_attribute attribute : node.attributes()) {
      check_value(attribute.name(), attribute.value());
    }
    if (element == "link" && !links_.insert(node.attribute("id").value()).second) {
      throw InputError("link '{}' is declared twice; rename one", node.attribute("id").value());
    }
    if (element == "link" && node.attribute("latency").empty()) {
      throw InputError("link '{}' has no latency; add one, like latency=\"1us\"", node.attribute("id").value());
    }
    if (element == "route" || element == "zoneRoute" || element == "ASroute") {
      check_route(node);
    }
    if (std::string_view(node.attribute("routing").value()).starts_with("Dijkstra")) {
      check_all_hosts_routed(node);
    }
    return true;
  }

private:
  static constexpr int deepest_nesting = 64;
  std::set<std::string_view> links_;
  std::set<std::pair<std::string_view, std::string_view>> routes_;

  static void check_value(std::string_view name, const char* value) {
    char* rest = nullptr;
    const double number = std::strtod(value, &rest);
    const bool is_rate = name == "bandwidth" || name == "bw" || name == "speed";
    if (rest != value && is_rate && !(number > 0)) {
      throw InputError("{}=\"{}\" must be above zero", name, value);
    }
    if (rest != value && *rest == ',' && name == "bandwidth") {
      throw InputError("{}=\"{}\" must be one number, with a point for decimals", name, value);
    }
    if (name == "core" && !(number >= 1)) {
      throw InputError("core=\"{}\" must be 1 or more", value);
    }
    if ((name == "latency" || name == "lat" || name.ends_with("_lat") || name.ends_with("_bw")) && !(number >= 0)) {
      throw InputError("{}=\"{}\" must not be negative", name, value);
    }
    if (name == "routing") {
      // Vivaldi and Wi-Fi zones keep latency and bandwidth outside their links.
      find_name("routing", value, {"Full", "Floyd", "Dijkstra", "DijkstraCache", "Cluster", "None"});
    }
  }

  /// A Dijkstra zone crashes when asked about a host that is in none of its routes.
  void check_all_hosts_routed(const pugi::xml_node& zone) {
    std::set<std::string_view> ends;
    for (const pugi::xml_node route : zone.children("route")) {
      ends.insert({route.attribute("src").value(), route.attribute("dst").value()});
    }
    for (const pugi::xml_node host : zone.children("host")) {
      if (!ends.contains(host.attribute("id").value())) {
        current = host;
        throw InputError("there is no route to host '{}'; add one", host.attribute("id").value());
      }
    }
  }

  void check_route(const pugi::xml_node& node) {
    const std::string_view from = node.attribute("src").value();
    const std::string_view to = node.attribute("dst").value();
    const bool both_ways = from != to && same_name(node.attribute("symmetrical").as_string("yes"), "yes");
    if (!routes_.emplace(from, to).second || (both_ways && !routes_.emplace(to, from).second)) {
      throw InputError(
          "the route between '{}' and '{}' is declared twice; routes go both ways unless symmetrical=\"NO\"", from, to);
    }
    if (node.child("link_ctn").empty()) {
      throw InputError("the route from '{}' to '{}' has no link; add a <link_ctn>", from, to);
    }
  }
};

} // namespace

std::string checked_simgrid_text(std::string text, const std::string& path) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    throw InputError("{}: not valid XML: {}", place_at(path, text, parsed.offset), parsed.description());
  }
  const pugi::xml_node platform = document.child("platform");
  if (platform.attribute("version").as_double() < 4) {
    throw InputError("{}: a SimGrid platform is a <platform version=\"4.1\">; simgrid_update_xml converts older ones",
                     place_at(path, text, document.first_child().offset_debug()));
  }
  Checker checker;
  try {
    document.traverse(checker);
  } catch (const InputError& error) {
    throw InputError("{}: {}", place_at(path, text, checker.current.offset_debug()), error.what());
  }
  for (const pugi::xml_node config : platform.children("config")) {
    const pugi::xml_node next = config.next_sibling();
    if (next.type() == pugi::node_element) { // an element's offset is that of its name, after the '<'
      std::replace_if(
          text.begin() + config.offset_debug() - 1, text.begin() + next.offset_debug() - 1,
          [](char letter) { return letter != '\n'; }, ' ');
    }
  }
  const std::ptrdiff_t start = platform.offset_debug() - 1;
  return text.replace(0, start, prolog + std::string(std::count(text.begin(), text.begin() + start, '\n'), '\n'));
}

void load_simgrid_file(const std::string& path) {
  static std::string loaded;
  if (loaded == path) {
    return;
  }
  const std::string text = checked_simgrid_text(read_text_file(path, "SimGrid platform", most_file_bytes), path);
  if (!loaded.empty()) {
    throw std::logic_error("SimGrid takes one platform in a process, and this one has " + loaded);
  }
  TemporaryFile copy;
  copy.fill_with(text);
  const std::string copy_path = fmt::format("/proc/self/fd/{}", copy.descriptor());
  const simgrid::s4u::Engine& engine = simgrid_engine();
  simgrid::s4u::Engine::set_config("path", std::filesystem::absolute(path).parent_path().string()); // for its profiles
  try {
    engine.load_platform(copy_path);
    engine.seal_platform(); // computes the routes of Floyd zones
  } catch (const std::exception& error) {
    const std::string message = boost::replace_all_copy(std::string(error.what()), copy_path, path);
    throw InputError("SimGrid cannot load {}: {}", path, message);
  }
  loaded = path;
}

} // namespace fabricast
