#include <algorithm>

#include "platforms/import/readers/ib_rates.hpp"
#include "platforms/import/readers/xml.hpp"

namespace fabricast::importing {
namespace {

constexpr std::size_t deepest_tree = 16;

/// From a mask such as "000000ff,fff00000".
std::vector<int> cpus_in(std::string_view mask) {
  std::vector<int> cpus;
  int first = 0;
  for (const char digit : std::string(mask.rbegin(), mask.rend())) {
    if (const std::optional<std::uint64_t> bits = Scanner({&digit, 1}).hexadecimal()) {
      for (unsigned bit = 0; bit < 4; ++bit, ++first) {
        cpus.insert(cpus.end(), *bits >> bit & 1U, first);
      }
    }
  }
  return cpus;
}

bool is_class(pugi::xml_node element, const char* attribute, std::string_view prefix) {
  return std::string_view(element.attribute(attribute).value()).starts_with(prefix);
}

/// A dump of NCCL or RCCL, or the hints that a cloud provides, which name devices by their PCI class alone.
class System {
public:
  System(pugi::xml_node system, std::string place) : place_(std::move(place)) {
    std::vector<std::vector<int>> affinities;
    for (const pugi::xml_node cpu : system.children("cpu")) {
      affinities.push_back(cpus_in(cpu.attribute("affinity").value()));
    }
    const std::vector<double> positions = read_affinities(affinities, place_, facts_);
    int domain = 0;
    for (const pugi::xml_node cpu : system.children("cpu")) {
      const double position = positions.empty() ? (domain + 0.5) / affinities.size() : positions[domain];
      read_below(cpu, {.position = position, .path = {domain, domain}});
      ++domain;
    }
  }

  void report(Findings& findings) {
    if (gpus_.empty() && nics_.empty()) {
      throw InputError(
          "{}: this NCCL topology does not say which devices are GPUs and which are NICs; dump a full one "
          "with NCCL_TOPO_DUMP_FILE=topo.xml, or run nvidia-smi topo -m",
          place_);
    }
    std::ranges::stable_sort(gpus_, {}, [](const Gpu& gpu) { return gpu.pci.child("gpu").attribute("dev").as_int(); });
    std::vector<PlacedDevice> devices;
    devices.reserve(gpus_.size());
    for (const Gpu& gpu : gpus_) {
      devices.push_back(gpu.device);
    }
    if (!gpus_.empty()) { // hints may place only the NICs
      facts_.gpus = {static_cast<int>(gpus_.size()), place_};
    }
    add_nics(devices);
    facts_.layout = {{devices}, place_};
    read_models_and_links(findings);
    findings.add_listing({place_, facts_}, "NCCL topology");
  }

private:
  struct Gpu {
    pugi::xml_node pci;
    PlacedDevice device;
  };
  struct Nic {
    PlacedDevice device;
    BytesPerSecond rate = 0;
    bool is_on_pci = true;
  };

  const std::string place_;
  NodeFacts facts_;
  std::vector<Gpu> gpus_;
  std::vector<Nic> nics_;
  int switches_ = 0;

  void read_below(pugi::xml_node parent, const PlacedDevice& here) {
    if (here.path.size() > deepest_tree || std::max(gpus_.size(), nics_.size()) > most_devices) {
      throw InputError("{}: a node may have {} GPUs, as many NICs, and {} levels of PCIe", place_, most_devices,
                       deepest_tree);
    }
    for (const pugi::xml_node nic : parent.children("nic")) {
      for (const pugi::xml_node net : nic.children("net")) {
        nics_.push_back({here, data_rate_of_port(net.attribute("speed").as_double() / 1000),
                         std::string_view(parent.name()) == "pci"});
        nics_.back().device.name = net.attribute("name").value();
      }
    }
    for (const pugi::xml_node pci : parent.children("pci")) {
      PlacedDevice below = here;
      if (!pci.child("gpu").empty() || is_class(pci, "class", "0x03")) {
        below.is_gpu = true;
        gpus_.push_back({pci, below});
      } else if (is_class(pci, "class", "0x02") && pci.child("nic").child("net").empty()) {
        nics_.push_back({below});
      } else {
        below.path.insert(below.path.end(), pci.child("pci").empty() ? 0 : 1, ++switches_);
        read_below(pci, below);
      }
    }
  }

  /// The fastest, and real cards before virtual interfaces.
  void add_nics(std::vector<PlacedDevice>& devices) {
    const auto merit = [](const Nic& nic) { return std::pair(nic.is_on_pci, nic.rate); };
    if (nics_.empty()) {
      return;
    }
    const auto best = merit(std::ranges::max(nics_, {}, merit));
    for (const Nic& nic : nics_) {
      if (merit(nic) == best) {
        devices.push_back(nic.device);
      }
    }
    if (best.second > 0) {
      facts_.port_rate = {best.second, place_};
      facts_.ports = {{static_cast<int>(devices.size() - gpus_.size())}, place_};
    }
  }

  void read_models_and_links(Findings& findings) {
    Nvlinks links{std::vector(gpus_.size(), std::vector<int>(gpus_.size()))};
    std::vector<int> to_switches(gpus_.size());
    bool is_dump = false;
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
      const pugi::xml_node pci = gpus_[gpu].pci;
      const pugi::xml_node inner = pci.child("gpu");
      is_dump |= !inner.empty();
      const char* family = inner.attribute("gcn").empty() ? "sm" : "gcn";
      const std::string id =
          fmt::format("{:04x}:{:04x}", pci.attribute("vendor").as_uint(), pci.attribute("device").as_uint());
      const std::string model = (pci.attribute("device").empty() ? "" : id + " ") +
                                (inner.empty() ? "" : fmt::format("{} {}", family, inner.attribute(family).value()));
      if (!model.empty()) {
        facts_.gpu_model = {model, place_};
      }
      for (const pugi::xml_node link : inner.children()) {
        const std::size_t peer =
            std::ranges::find(gpus_, lower(link.attribute("target").value()),
                              [](const Gpu& each) { return lower(each.pci.attribute("busid").value()); }) -
            gpus_.begin();
        const int count = std::clamp(link.attribute("count").as_int(), 0, 256);
        if (is_class(link, "tclass", "0x068000")) {
          to_switches[gpu] += count;
        } else if (peer < gpus_.size() && peer != gpu) {
          links.between[gpu][peer] = links.between[peer][gpu] = count;
        } else if (count > 0) {
          findings.note(place_ + ": NVLinks that lead to no other GPU are left out");
        }
      }
    }
    links.add_switch(to_switches);
    if (is_dump) {
      facts_.nvlinks = {links, place_};
    }
  }
};

} // namespace

void read_nccl_xml(const Document& document, Findings& findings) {
  for_each_element(document, "system", "<cpu",
                   [&](pugi::xml_node root, const std::string& place) { System(root, place).report(findings); });
}

} // namespace fabricast::importing
