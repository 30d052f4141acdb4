#include <algorithm>
#include <cmath>
#include <memory>
#include <sstream>

#include <hwloc.h>

#include "platforms/import/readers/inventory.hpp"
#include "platforms/import/readers/xml.hpp"

namespace fabricast::importing {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

/// hwloc 2 refuses version 3, which for our purposes differs only in new top-level elements and in the numbers for the
/// types of devices.
void rewrite_as_version_2(pugi::xml_node root) {
  constexpr unsigned openfabrics_bit = 1U << 5U;
  root.attribute("version") = "2.0";
  for (const pugi::xpath_node& found : root.select_nodes("info[@name='HostName']")) {
    root.child("object").prepend_copy(found.node());
  }
  for (const pugi::xpath_node& found : root.select_nodes("*[not(self::object or self::distances2hetero)]")) {
    root.remove_child(found.node());
  }
  for (const pugi::xpath_node& found : root.select_nodes("//@osdev_type")) {
    pugi::xml_attribute type = found.attribute();
    type = (type.as_uint() & openfabrics_bit) != 0 ? HWLOC_OBJ_OSDEV_OPENFABRICS : HWLOC_OBJ_OSDEV_GPU;
  }
}

Topology load(pugi::xml_node root, const std::string& place) {
  if (root.attribute("version").as_double() >= 3) {
    rewrite_as_version_2(root);
  }
  std::ostringstream stream;
  root.print(stream, "");
  const std::string xml = stream.str();
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) {
    throw std::bad_alloc();
  }
  Topology topology(raw, hwloc_topology_destroy);
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED); // beyond the job that made the file
  hwloc_topology_set_io_types_filter(raw, HWLOC_TYPE_FILTER_KEEP_ALL);
  if (hwloc_topology_set_xmlbuffer(raw, xml.c_str(), static_cast<int>(xml.size()) + 1) != 0 ||
      hwloc_topology_load(raw) != 0) {
    throw InputError("{}: hwloc cannot load this topology; make it again with lstopo --of xml", place);
  }
  return topology;
}

std::string info(hwloc_obj_t object, const char* name) {
  const char* value = object == nullptr ? nullptr : hwloc_obj_get_info_by_name(object, name);
  return value == nullptr ? "" : value;
}

std::vector<hwloc_obj_t> objects_of(hwloc_topology_t topology, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> objects;
  for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_type(topology, type, object)) != nullptr;) {
    objects.push_back(object);
  }
  return objects;
}

int first_near(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_obj_t device) {
  const hwloc_const_cpuset_t cpus = hwloc_get_non_io_ancestor_obj(topology, device)->cpuset;
  for (hwloc_obj_t object : objects_of(topology, type)) {
    if (hwloc_bitmap_intersects(object->cpuset, cpus) != 0) {
      return static_cast<int>(object->logical_index);
    }
  }
  return 0;
}

PciFunction function_of(hwloc_topology_t topology, hwloc_obj_t device) {
  const auto& pci = device->attr->pcidev;
  PciFunction function{.pci_class = pci.class_id,
                       .id = fmt::format("{:04x}:{:04x}", pci.vendor_id, pci.device_id),
                       .model = info(device, "PCIDevice"),
                       .socket = first_near(topology, HWLOC_OBJ_PACKAGE, device),
                       .domain = first_near(topology, HWLOC_OBJ_NUMANODE, device)};
  for (hwloc_obj_t above = device->parent; above->type == HWLOC_OBJ_BRIDGE; above = above->parent) {
    function.bridges.insert(function.bridges.begin(), static_cast<int>(above->logical_index));
  }
  for (hwloc_obj_t child = device->io_first_child; child != nullptr; child = child->next_sibling) {
    if (child->type != HWLOC_OBJ_OS_DEVICE || child->name == nullptr) {
      continue;
    }
    if (child->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS) {
      function.rdma_devices.emplace_back(child->name);
    }
    function.computes |= is_compute_device(child->name);
    if (const std::string model = info(child, "GPUModel"); !model.empty()) {
      function.model = model;
    }
  }
  return function;
}

/// hwloc gives MB/s, and a link carries 20,000 on the P100 and 25,000 since.
int links_in(hwloc_uint64_t rate) {
  return static_cast<int>(std::min<hwloc_uint64_t>(rate / (rate % 25'000 == 0 ? 25'000 : 20'000), 256));
}

void read_nvlinks(hwloc_topology_t topology, const std::vector<hwloc_obj_t>& gpus, Listing& listing,
                  Findings& findings) {
  unsigned found = 1;
  hwloc_distances_s* rates = nullptr;
  if (hwloc_distances_get_by_name(topology, "NVLinkBandwidth", &found, &rates, 0) != 0 || found == 0) {
    return;
  }
  const auto gpu_at = [&](unsigned i) -> std::size_t {
    return std::ranges::find(gpus, rates->objs[i]->parent) - gpus.begin();
  };
  Nvlinks links{std::vector(gpus.size(), std::vector<int>(gpus.size()))};
  std::vector<int> to_switches(gpus.size());
  for (unsigned from = 0; from < rates->nbobjs; ++from) {
    for (unsigned to = 0; to < rates->nbobjs && gpu_at(from) < gpus.size(); ++to) {
      const int count = from == to ? 0 : links_in(rates->values[from * rates->nbobjs + to]);
      if (gpu_at(to) < gpus.size()) {
        links.between[gpu_at(from)][gpu_at(to)] = count;
      } else if (rates->objs[to]->type == HWLOC_OBJ_PCI_DEVICE) {
        to_switches[gpu_at(from)] += count;
      } else if (count > 0) {
        findings.note(listing.place + ": NVLinks from GPUs to CPUs are left out; that traffic takes PCIe");
      }
    }
  }
  hwloc_distances_release(topology, rates);
  links.add_switch(to_switches);
  listing.facts.nvlinks = {links, listing.place};
}

void read_topology(pugi::xml_node root, const std::string& place, Findings& findings) {
  const Topology owner = load(root, place);
  hwloc_topology_t topology = owner.get();
  const auto count = [&](hwloc_obj_type_t type) { return std::max(0, hwloc_get_nbobjs_by_type(topology, type)); };
  Inventory inventory{.place = place,
                      .host = info(hwloc_get_root_obj(topology), "HostName"),
                      .cpu_model = info(hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0), "CPUModel"),
                      .sockets = count(HWLOC_OBJ_PACKAGE),
                      .cores = count(HWLOC_OBJ_CORE),
                      .threads = count(HWLOC_OBJ_PU)};
  for (hwloc_obj_t memory : objects_of(topology, HWLOC_OBJ_NUMANODE)) {
    if (memory->subtype != nullptr && std::string_view(memory->subtype) == "GPUMemory") {
      ++inventory.gpu_memories;
    } else {
      ++inventory.domains;
      inventory.memory_bytes += static_cast<double>(memory->attr->numanode.local_memory);
    }
  }
  std::vector<hwloc_obj_t> gpus;
  for (hwloc_obj_t device : objects_of(topology, HWLOC_OBJ_PCI_DEVICE)) {
    if (inventory.functions.emplace_back(function_of(topology, device)).is_gpu()) {
      gpus.push_back(device);
    }
  }
  Listing listing = listing_of(inventory, findings);
  read_nvlinks(topology, gpus, listing, findings);
  findings.add_listing(std::move(listing), "lstopo XML");
}

} // namespace

void read_lstopo_xml(const Document& document, Findings& findings) {
  if (const std::size_t diff = document.text().find("<topologydiff"); diff != std::string::npos) {
    throw InputError("{}: this is a difference from hwloc-diff, not a topology; apply it with hwloc-patch first",
                     document.place_of_offset(diff));
  }
  for_each_element(document, "topology", "<object",
                   [&](pugi::xml_node root, const std::string& place) { read_topology(root, place, findings); });
}

} // namespace fabricast::importing
