#include <algorithm>

#include "platforms/import/readers/inventory.hpp"
#include "platforms/import/readers/readers.hpp"

namespace fabricast::importing {
namespace {

constexpr int pci_class_other = 0xff00;

/// The value of NAME=VALUE or NAME="VALUE", as `lstopo -v` prints them.
std::string attribute(std::string_view object, const std::string& name) {
  Scanner scanner(object);
  if (!scanner.pass(" " + name + "=") && !scanner.pass("(" + name + "=")) {
    return "";
  }
  const std::optional<std::string_view> quoted = scanner.between('"', '"');
  return std::string(quoted ? *quoted : trimmed(scanner.word(), ")"));
}

/// The first size in the brackets. hwloc writes GB for GiB.
double size_in(std::string_view object) {
  for (const std::string_view word : split(object, " \t()=")) {
    Scanner scanner(word);
    const std::optional<int> count = scanner.integer();
    const std::string_view unit = scanner.rest();
    if (count && is_one_of(unit, {"KB", "MB", "GB", "TB", "KiB", "MiB", "GiB", "TiB"})) {
      return parse_quantity(fmt::format("{} {}iB", *count, unit.front()), Dimension::size);
    }
  }
  return 0;
}

PciFunction parse_function(std::string_view object) {
  PciFunction function{.id = attribute(object, "id"), .model = attribute(object, "PCIDevice")};
  const Views words = split(object);
  if (function.id.empty() && words.size() > 1 && words[1].size() == 9 && words[1][4] == ':') { // as hwloc 1 has it
    function.id = words[1];
  }
  if (const std::optional<std::uint64_t> number = Scanner(attribute(object, "class")).hexadecimal()) {
    function.pci_class = static_cast<int>(*number & 0xffffU);
  } else if (contains(object, "(")) {
    function.pci_class = pci_class_other;
    for (const auto& [name, pci_class] :
         {std::pair("(3D)", pci_class_3d), std::pair("(VGA)", pci_class_vga), std::pair("(Display)", pci_class_display),
          std::pair("(Co-Processor)", pci_class_coprocessor)}) {
      function.pci_class = contains(object, name) ? pci_class : function.pci_class;
    }
  }
  return function;
}

/// One tree, an object at a time. Packages hold NUMA nodes in hwloc 2 and lie within them in hwloc 1, but in both a
/// device belongs to the latest of each.
class TreeReader {
public:
  Inventory inventory;

  /// False at what is no part of the tree.
  bool read_line(std::string_view line) {
    const std::size_t indent = line.find_first_not_of(" \t");
    while (!bridges_.empty() && bridges_.back().indent >= indent) {
      bridges_.pop_back();
    }
    for (std::size_t start = indent; start < line.size();) {
      const std::size_t end = std::min(line.find(" + ", start), line.size());
      if (!read_object(line.substr(start, end - start), indent)) {
        return start > indent;
      }
      start = end + 3;
    }
    return true;
  }

  void finish() { inventory.memory_bytes = inventory.memory_bytes > 0 ? inventory.memory_bytes : total_bytes_; }

private:
  struct Bridge {
    std::size_t indent = 0;
    int number = 0;
  };
  std::vector<Bridge> bridges_; // above the current line
  int bridges_seen_ = 0;
  std::size_t top_indent_ = std::string_view::npos; // of packages and NUMA nodes
  double total_bytes_ = 0;

  bool read_object(std::string_view object, std::size_t indent) {
    const std::string_view type = object.substr(0, object.find_first_of(" \t(:"));
    if (!contains(object, "#") && is_one_of(type, {"Package", "Socket", "Core", "PU"})) {
      return false; // prose
    }
    if (type == "Machine") {
      total_bytes_ = size_in(object);
      inventory.host = attribute(object, "HostName");
    } else if (type == "Package" || type == "Socket") {
      ++inventory.sockets;
      inventory.cpu_model = attribute(object, "CPUModel");
      top_indent_ = std::min(top_indent_, indent);
    } else if (object.starts_with("NUMANode(GPUMemory)")) {
      ++inventory.gpu_memories;
    } else if (type == "NUMANode") {
      ++inventory.domains;
      inventory.memory_bytes += size_in(object);
      top_indent_ = std::min(top_indent_, indent);
    } else if (type == "Core" || type == "PU") {
      // Logical numbers run on where a paste leaves out some lines.
      constexpr int highest_number = 1 << 16;
      Scanner scanner(object.substr(type.size()));
      const int number = scanner.take("L#") ? std::min(scanner.integer().value_or(0), highest_number) : 0;
      int& count = type == "Core" ? inventory.cores : inventory.threads;
      count = std::max(count, number) + 1;
    } else if (type.ends_with("Bridge")) {
      bridges_.push_back({indent, ++bridges_seen_});
    } else if (type == "PCI") {
      add_function(parse_function(object));
    } else if (is_one_of(type, {"OpenFabrics", "OFED", "CoProc", "Co-Processor", "GPU"})) {
      read_driver(type, object);
    } else {
      return type != "depth" && !contains(object, "$ ");
    }
    return true;
  }

  void add_function(PciFunction function) {
    if (!bridges_.empty() && bridges_.front().indent > top_indent_) {
      function.socket = std::max(0, inventory.sockets - 1);
      function.domain = inventory.domains;
    }
    for (const Bridge& bridge : bridges_) {
      function.bridges.push_back(bridge.number);
    }
    inventory.functions.push_back(std::move(function));
  }

  /// A "GPU" may be a mere display node, such as card0.
  void read_driver(std::string_view type, std::string_view object) {
    const Views quoted = split(trimmed(object), "\"");
    if (inventory.functions.empty() || quoted.size() < 2) {
      return;
    }
    PciFunction& function = inventory.functions.back();
    const std::string_view name = quoted.back();
    if (type.starts_with('O')) {
      function.rdma_devices.emplace_back(name);
    } else if (name.starts_with("mic")) {
      function.pci_class = pci_class_coprocessor;
    }
    function.computes |= is_compute_device(name);
    if (const std::string model = attribute(object, "GPUModel"); !model.empty()) {
      function.model = model;
    }
  }
};

bool starts_tree(std::string_view line) {
  Scanner scanner(line);
  return scanner.take("Machine") && (scanner.take("(") || scanner.take("L#")) && size_in(line) > 0;
}

} // namespace

void read_lstopo_text(const Document& document, Findings& findings) {
  const Views& lines = document.lines();
  for (std::size_t line = 0; line < lines.size();) {
    if (!starts_tree(lines[line])) {
      ++line;
      continue;
    }
    TreeReader tree;
    tree.inventory.place = document.place(line);
    tree.read_line(lines[line++]);
    while (line < lines.size() && !starts_tree(lines[line]) &&
           (trimmed(lines[line]).empty() || tree.read_line(lines[line]))) {
      ++line;
    }
    tree.finish();
    findings.add_listing(listing_of(tree.inventory, findings), "lstopo");
  }
}

} // namespace fabricast::importing
