#include "platforms/node/pcie_tree.hpp"

#include <algorithm>

#include <boost/tokenizer.hpp>

#include "platforms/input.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_slots = 512;

bool holds(const std::vector<PcieSlot>& slots, VertexKind kind, int number) {
  return std::ranges::any_of(slots, [&](const PcieSlot& slot) { return slot.kind == kind && slot.number == number; });
}

void place_device(PcieSlot slot, std::string_view word, const NodeClass& node, std::vector<PcieSlot>& slots) {
  const bool is_gpu = same_name(word.substr(0, 3), "gpu");
  const std::optional<int> number =
      is_gpu || same_name(word.substr(0, 3), "nic") ? parse_index(word.substr(3)) : std::nullopt;
  if (!number) {
    throw InputError("unexpected '{}'; write it like '(gpu0 gpu1 nic0) | [gpu2 nic1]'", word);
  }
  slot.kind = is_gpu ? VertexKind::gpu : VertexKind::nic;
  slot.number = *number;
  if (holds(slots, slot.kind, slot.number)) {
    throw InputError("'{}' stands twice; give each device one place", word);
  }
  if (slot.number < (is_gpu ? node.gpus : node.nics)) {
    slots.push_back(slot);
  }
}

std::vector<PcieSlot> parse_layout(const std::string& layout, const NodeClass& node) {
  std::vector<PcieSlot> slots;
  std::vector<int> open;
  int socket = 0;
  int switches = 0;
  int domains = 0;
  int domain = 0;
  for (const std::string& word : boost::tokenizer(layout, boost::char_separator<char>(" ,\t\r\n", "()[]{}|"))) {
    const std::optional<int> parent = open.empty() ? std::nullopt : std::optional(open.back());
    if (word == "(" || (word == "[" && !parent)) {
      open.push_back(static_cast<int>(slots.size()));
      slots.push_back({word == "(" ? VertexKind::pcie_switch : VertexKind::host_bridge, word == "(" ? switches++ : 0,
                       socket, parent, domain});
    } else if (!parent && word == (domain == 0 ? "{" : "}")) {
      domain = domain == 0 ? ++domains : 0;
    } else if (parent && word == (slots[*parent].kind == VertexKind::pcie_switch ? ")" : "]")) {
      open.pop_back();
    } else if (word == "|" && !parent && domain == 0) {
      ++socket;
    } else {
      place_device({.socket = socket, .parent = parent, .domain = domain}, word, node, slots);
    }
    if (slots.size() > most_slots) {
      throw InputError("it may hold at most {} devices and switches", most_slots);
    }
  }
  if (!open.empty() || domain != 0) {
    throw InputError("a bracket is left open in '{}'", layout);
  }
  if (socket >= node.sockets) {
    throw InputError("it lays out {} sockets, but node.sockets is {}; change one of them", socket + 1, node.sockets);
  }
  return slots;
}

} // namespace

std::vector<PcieSlot> pcie_tree(const NodeClass& node) {
  std::vector<PcieSlot> slots;
  if (const Value* layout = node.values.find("pcie.layout")) {
    slots = located(layout->place + ": pcie.layout", [&] { return parse_layout(layout->text, node); });
  }
  std::vector<int> gpu_switches;
  for (const PcieSlot& slot : slots) {
    if (slot.kind == VertexKind::gpu && slot.parent && std::ranges::count(gpu_switches, *slot.parent) == 0) {
      gpu_switches.push_back(*slot.parent);
    }
  }
  for (int gpu = 0; gpu < node.gpus; ++gpu) {
    if (!holds(slots, VertexKind::gpu, gpu)) {
      slots.push_back({VertexKind::gpu, gpu, gpu * node.sockets / node.gpus});
    }
  }
  for (int nic = 0; nic < node.nics; ++nic) {
    if (holds(slots, VertexKind::nic, nic)) {
      continue;
    }
    if (gpu_switches.empty()) {
      slots.push_back({VertexKind::nic, nic, nic * node.sockets / node.nics});
    } else {
      const int parent = gpu_switches[nic * gpu_switches.size() / node.nics];
      slots.push_back({VertexKind::nic, nic, slots[parent].socket, parent});
    }
  }
  return slots;
}

} // namespace fabricast
