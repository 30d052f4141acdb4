// lspci and nvidia-smi -L, which name devices but do not place them.

#include <set>

#include "platforms/import/readers/readers.hpp"

namespace fabricast::importing {
namespace {

struct DeviceList {
  NodeFacts facts;
  std::string place;
  std::set<std::string_view> gpus; // their addresses or numbers, since a list may stand twice

  void name(Fact<std::string>& model, std::string_view text, const Document& document, std::size_t line) {
    if (!model) {
      model = {std::string(trimmed(text, ": \t")), document.place(line)};
      place = place.empty() ? model.place : place;
    }
  }

  void report(std::string_view format, Findings& findings) {
    if (!gpus.empty()) {
      facts.gpus = {static_cast<int>(gpus.size()), place, "the list may show only some of the GPUs"};
    }
    if (!place.empty()) {
      findings.add_listing({place, facts}, format);
    }
  }
};

/// "07:00.0", perhaps after a domain.
bool is_pci_address(std::string_view word) {
  return word.size() >= 7 && word[word.size() - 2] == '.' && word[word.size() - 5] == ':';
}

} // namespace

/// "07:00.0 3D controller: NVIDIA Corporation GA100 [A100 SXM4 40GB] (rev a1)"; -nn adds numbers in brackets.
void read_lspci(const Document& document, Findings& findings) {
  DeviceList list;
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    Scanner scanner(document.lines()[line]);
    const std::string_view address = scanner.word();
    const std::string_view kind = scanner.rest();
    if (!is_pci_address(address) || !scanner.pass(": ")) {
      continue;
    }
    if (kind.starts_with("3D controller") || contains(kind, "Instinct") ||
        (kind.starts_with("VGA compatible") && contains(kind, "NVIDIA"))) {
      list.gpus.insert(address);
      list.name(list.facts.gpu_model, scanner.rest(), document, line);
    } else if (kind.starts_with("Infiniband controller") || contains(kind, "Omni-Path HFI")) {
      list.name(list.facts.nic_model, scanner.rest(), document, line);
    }
  }
  list.report("lspci", findings);
}

/// "GPU 0: NVIDIA A100-SXM4-80GB (UUID: GPU-...)"
void read_gpu_list(const Document& document, Findings& findings) {
  DeviceList list;
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    Scanner scanner(document.lines()[line]);
    const std::string_view number = scanner.take("GPU ") ? scanner.word() : "";
    if (const std::size_t end = number.ends_with(':') ? scanner.rest().find("(UUID:") : number.npos;
        end != number.npos) {
      list.gpus.insert(number);
      list.name(list.facts.gpu_model, scanner.rest().substr(0, end), document, line);
    }
  }
  list.report("nvidia-smi -L", findings);
}

} // namespace fabricast::importing
