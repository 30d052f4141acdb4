#include <algorithm>

#include "platforms/import/readers/inventory.hpp"
#include "platforms/import/readers/readers.hpp"

namespace fabricast::importing {
namespace {

constexpr std::string_view first_line = "fabricast-gather 1";

/// "PATH CLASS VENDOR:DEVICE NUMA-NODE SOCKET [RDMA-DEVICE...]", where the path leads from /sys/devices.
PciFunction parse_function(Scanner& scanner, std::map<std::string, int>& bridges) {
  PciFunction function;
  Views path = split(scanner.word(), "/");
  path.resize(std::max<std::size_t>(path.size(), 1) - 1);
  for (const std::string_view step : path) {
    if (step.starts_with("pci") || !function.bridges.empty()) {
      function.bridges.push_back(bridges.try_emplace(std::string(step), bridges.size()).first->second);
    }
  }
  function.pci_class = static_cast<int>(scanner.hexadecimal().value_or(0) >> 8U & 0xffffU);
  function.id = scanner.word();
  function.domain = parse_index(scanner.word()).value_or(0);
  function.socket = std::min(parse_index(scanner.word()).value_or(0), most_devices);
  for (const std::string_view name : split(scanner.rest())) {
    function.rdma_devices.emplace_back(name);
  }
  return function;
}

} // namespace

/// What the gather script reads from /sys and /proc: a keyword and a value on each line.
void read_gathered(const Document& document, Findings& findings) {
  const Views& lines = document.lines();
  const auto first = std::ranges::find(lines, first_line, [](std::string_view line) { return trimmed(line); });
  if (first == lines.end()) {
    return;
  }
  Inventory inventory{document.place(first - lines.begin())};
  std::map<std::string, int> bridges;
  std::string gpu_model;
  for (auto line = first + 1; line != lines.end() && trimmed(*line) != "end"; ++line) {
    Scanner scanner(*line);
    const std::string_view keyword = scanner.word();
    for (const auto& [name, text] : {std::pair("host", &inventory.host), std::pair("cpu-model", &inventory.cpu_model),
                                     std::pair("gpu-model", &gpu_model)}) {
      *text = keyword == name ? scanner.rest() : *text;
    }
    for (const auto& [name, count] : {std::pair("sockets", &inventory.sockets), std::pair("cores", &inventory.cores),
                                      std::pair("threads", &inventory.threads)}) {
      *count = keyword == name ? scanner.integer().value_or(0) : *count;
    }
    if (keyword == "memory-kib") {
      inventory.memory_bytes = 1024 * scanner.number().value_or(0);
    } else if (keyword == "pci") {
      inventory.functions.push_back(parse_function(scanner, bridges));
    }
  }
  for (PciFunction& function : inventory.functions) {
    function.model = function.is_gpu() ? gpu_model : "";
  }
  findings.add_listing(listing_of(inventory, findings), "/sys, by the gather script");
}

} // namespace fabricast::importing
