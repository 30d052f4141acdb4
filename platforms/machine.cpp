#include "platforms/machine.hpp"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/case_conv.hpp>

#include "platforms/description/lists.hpp"
#include "platforms/fabric/kinds.hpp"
#include "platforms/faults.hpp"
#include "platforms/input.hpp"
#include "platforms/options.hpp"

namespace fabricast {
namespace {

/// Hostfiles and smpirun take no spaces or punctuation in a name.
std::string host_prefix_of(std::string name) {
  for (char& letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    letter = std::isalnum(code) != 0 ? static_cast<char>(std::tolower(code)) : '-';
  }
  return name;
}

NodeClass complete(Entry entry, const Description& described) {
  const int gpus = entry.gpus();
  NodeClass made{entry.name, entry.place, host_prefix_of(entry.name), std::move(entry.values), std::move(entry.notes)};
  Values& values = made.values;
  for (const auto& [section, parts] : described.parts) {
    if (const Value* part = values.find(section + ".part")) {
      values.fill_from(described.part(section, part->text).values);
    }
  }
  for (const char* required : {"node.memory", "cpu.clock", "cpu.flops-per-cycle", "cpu.memory-bandwidth",
                               "cpu.pcie-generation", "nic.bandwidth"}) {
    values.at(required);
  }
  if (gpus > 0) {
    for (const char* required : {"gpu.fp64", "gpu.fp32", "gpu.memory", "gpu.memory-bandwidth"}) {
      values.at(required);
    }
  }
  if (values.has("node.count")) {
    made.count = values.integer("node.count");
  }
  made.sockets = values.integer("node.sockets");
  made.cores = made.sockets * values.integer("cpu.cores");
  made.gpus = gpus;
  made.nics = values.integer("nic.count");
  return made;
}

bool agree(const Key& key, const Values& one, const Values& other) {
  const std::string& name = key.parameter.name;
  const bool is_text = !key.parameter.dimension && key.parameter.choices.empty();
  return is_text ? one.text(name) == other.text(name) : one.number_or(name, -1) == other.number_or(name, -1);
}

void check_same_fabric(const NodeClass& first, const NodeClass& other) {
  for (const Key& key : machine_keys()) {
    const std::string& name = key.parameter.name;
    if (key.owner == Owner::fabric && !agree(key, first.values, other.values)) {
      throw InputError("{} is '{:.40}' here but '{:.40}' in class '{}', on the same fabric; set it for both, as {}.{}",
                       name, other.values.text(name), first.values.text(name), first.name,
                       first.values.text("fabric.name"), name);
    }
  }
}

} // namespace

BytesPerSecond NodeClass::memory_rate(Device device) const {
  const std::string section = device == Device::gpu ? "gpu" : "cpu";
  return values.number(section + ".memory-bandwidth") * values.number(section + ".memory-efficiency");
}

Machine::Machine(Description described)
    : name(described.name), description(described.summary), partitions(described.partitions), values(described.common) {
  if (described.classes.empty()) {
    throw InputError("{}: the machine has no nodes; add a [classes.NAME] table, or extends = \"generic\"", name);
  }
  for (Entry& entry : described.classes) {
    located(fmt::format("{}: class '{}'", entry.place, entry.name), [&] {
      classes.push_back(complete(std::move(entry), described));
      NodeClass& added = classes.back();
      const NodeClass& namesake = *std::ranges::find(classes, added.host_prefix, &NodeClass::host_prefix);
      if (&namesake != &added) {
        throw InputError("its hosts would have the same names as those of '{}'; rename it", namesake.name);
      }
      const std::string fabric = added.values.text("fabric.name");
      while (!same_name(classes[added.fabric].values.text("fabric.name"), fabric)) {
        ++added.fabric;
      }
      check_same_fabric(classes[added.fabric], added);
      name_nodes(static_cast<int>(classes.size()) - 1);
    });
  }
  for (int first = 0; first < std::ssize(classes); ++first) {
    if (const FabricKind& kind = kind_of(classes[first]); classes[first].fabric == first && kind.count_nodes) {
      kind.count_nodes(*this, first);
    }
  }
  faults = read_faults(*this);
}

void Machine::name_nodes(int node_class) {
  NodeClass& node = classes[node_class];
  for_each_entry(node.values, "node.names", [&](const Words& words) {
    for (const std::string& word : words) {
      for (const std::string& host : expand_names(word)) {
        if (host != plain_name(host) || std::ssize(named_nodes_) == most_nodes) {
          throw InputError("'{}': give at most {} names, of letters, digits, - and _", host, most_nodes);
        }
        const NodeRef ref{node_class, static_cast<std::int32_t>(node.host_names.size())};
        if (!named_nodes_.emplace(boost::to_lower_copy(host), ref).second) {
          throw InputError("'{}' stands twice; give each node a name of its own", host);
        }
        node.host_names.push_back(host);
      }
    }
  });
  if (!node.count && !node.host_names.empty()) {
    node.count = static_cast<int>(node.host_names.size());
  }
}

int Machine::find_class(std::string_view class_name) const {
  return static_cast<int>(find_name("class", class_name, names_in(classes)));
}

std::optional<NodeRef> Machine::split_node_name(std::string_view node_name) const {
  if (const auto host = named_nodes_.find(boost::to_lower_copy(std::string(node_name))); host != named_nodes_.end()) {
    return host->second;
  }
  const std::size_t dash = node_name.rfind('-');
  const auto named = std::ranges::find_if(
      classes, [&](const NodeClass& each) { return same_name(each.host_prefix, node_name.substr(0, dash)); });
  const std::optional<int> index = parse_index(node_name.substr(dash + 1));
  if (named == classes.end() || !index) {
    return std::nullopt;
  }
  return NodeRef{static_cast<std::int32_t>(named - classes.begin()), *index};
}

NodeRef Machine::find_node(std::string_view node_name) const {
  const std::optional<NodeRef> node = split_node_name(node_name);
  if (!node) {
    const int index = parse_index(node_name.substr(node_name.rfind('-') + 1)).value_or(0);
    std::vector<std::string> examples;
    examples.reserve(classes.size());
    for (const NodeClass& each : classes) {
      examples.push_back(each.node_name(index < each.count.value_or(most_nodes) ? index : 0));
    }
    throw InputError(unknown_name("node", node_name, examples));
  }
  const NodeClass& named = classes[node->node_class];
  const int count = named.count.value_or(most_nodes);
  if (node->index >= count) {
    throw InputError("there is no node '{}'; class {} has {} to {}", node_name, named.name, named.node_name(0),
                     named.node_name(count - 1));
  }
  return *node;
}

} // namespace fabricast
