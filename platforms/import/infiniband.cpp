#include <algorithm>

#include "platforms/description/lists.hpp"
#include "platforms/import/cabling.hpp"
#include "platforms/import/text.hpp"
#include "sim/errors.hpp"

namespace fabricast::importing {
namespace {

/// As a device leaves the factory, it describes its model and not its place.
bool is_generic(const std::string& description) {
  const std::string text = lower(description);
  const auto mentions = [&](std::string_view word) { return contains(text, word); };
  const Views words = split(text);
  return words.empty() || words.front() == "@" || words.front().starts_with("hca-") ||
         words.front().starts_with("localhost") ||
         std::ranges::any_of(Views{" technologies", "connectx", "infinihost", "infiniband ", "qlogic ", "bluefield"},
                             mentions);
}

/// "MF0;core1:IS5600/L34/U1" is core1-L34.
std::string switch_name(const std::string& description) {
  const Views parts = split(description, ";:/");
  if (parts.size() >= 3 && parts.front().starts_with("MF")) {
    return std::string(parts[1]) + (parts.size() > 4 ? "-" + std::string(parts[3]) : "");
  }
  const Views words = split(description, " \t#");
  if (words.empty() || contains(description, " Technologies")) {
    return "switch";
  }
  return std::string(words.front()) + (words.size() > 1 ? "-" + std::string(words.back()) : "");
}

class Builder {
public:
  Cabling cabling;

  Builder(const IbFabric& fabric, Findings& findings) : fabric_(fabric), findings_(findings) {
    cabling.place = fabric.place;
    add_switches();
    add_hosts();
    for (const IbTable& table : findings.tables) {
      add_table(table);
    }
    if (!tables_.empty() && tables_.size() < switches_.size()) {
      findings.note(fmt::format("{} of {} switches have no forwarding table, and take shortest paths",
                                switches_.size() - tables_.size(), switches_.size()));
    }
  }

private:
  struct Adapter {
    IbPort port;
    std::string name; // within its host
    const IbCable* cable = nullptr;
  };

  const IbFabric& fabric_;
  Findings& findings_;
  std::map<std::string, int> switches_;          // by device
  std::map<IbPort, std::pair<int, bool>> ways_;  // the cable out of a switch's port, and whether backward
  std::map<IbPort, std::pair<int, int>> nics_;   // the host and its NIC
  std::map<std::string, const IbTable*> tables_; // by device

  const IbDevice& device(const IbPort& port) const { return fabric_.devices.at(port.device); }

  void add_switches() {
    std::vector<std::pair<std::string, std::string>> named;
    for (const auto& [port, cable] : fabric_.cables) {
      if (device(port).is_switch && switches_.emplace(port.device, 0).second) {
        named.emplace_back(switch_name(device(port).description), port.device);
      }
    }
    std::ranges::stable_sort(named, naturally_before, &std::pair<std::string, std::string>::first);
    for (const auto& [name, id] : named) {
      switches_[id] = cabling.add_switch(name);
    }
    for (const auto& [port, cable] : fabric_.cables) {
      if (device(port).is_switch && device(cable.far_end).is_switch &&
          switches_[port.device] < switches_[cable.far_end.device]) {
        ways_[port] = {static_cast<int>(cabling.cables.size()), false};
        ways_[cable.far_end] = {static_cast<int>(cabling.cables.size()), true};
        cabling.cables.push_back({switches_[port.device], switches_[cable.far_end.device], cable.rate});
      }
    }
  }

  /// An adapter describes itself as "HOST DEVICE", unless its host never told it.
  void add_hosts() {
    std::vector<Adapter> adapters;
    std::map<std::pair<std::string, int>, int> namesakes;
    for (const auto& [port, cable] : fabric_.cables) {
      if (!device(port).is_switch && device(cable.far_end).is_switch &&
          !contains(device(port).description, "Aggregation Node")) { // SHARP, inside a switch
        adapters.push_back({port, "", &cable});
        ++namesakes[{device(port).description, port.number}];
      }
    }
    std::map<std::string, std::vector<Adapter>, decltype(&naturally_before)> hosts(naturally_before);
    std::map<std::string, int> nameless; // by device
    for (Adapter& adapter : adapters) {
      const std::string& description = device(adapter.port).description;
      Scanner scanner(description);
      const std::string host = host_name(scanner.word());
      adapter.name = scanner.word();
      if (is_generic(description) || (namesakes[{description, adapter.port.number}] > 1 && !adapter.name.empty())) {
        adapter.name.clear();
        hosts[fmt::format("unnamed{}", nameless.try_emplace(adapter.port.device, nameless.size() + 1).first->second)]
            .push_back(adapter);
      } else {
        hosts[host].push_back(adapter);
      }
    }
    if (hosts.empty()) {
      throw InputError("{}: this fabric has no host on a switch; give the whole listing", fabric_.place);
    }
    if (!nameless.empty()) {
      findings_.note(fmt::format("{} adapters do not name their host; each is taken for a node, unnamed1 and so on",
                                 nameless.size()));
    }
    for (auto& [name, ports] : hosts) {
      std::ranges::stable_sort(ports, naturally_before, &Adapter::name);
      add_host(name, ports);
    }
  }

  void add_host(const std::string& name, const std::vector<Adapter>& adapters) {
    Cabling::Host host{name, adapters.front().cable->place};
    Ports ports;
    BytesPerSecond rate = 0;
    for (const Adapter& adapter : adapters) {
      nics_[adapter.port] = {static_cast<int>(cabling.hosts.size()), ports.count++};
      host.switches.push_back(switches_[adapter.cable->far_end.device]);
      if (ports.devices.empty() || ports.devices.back() != adapter.name) {
        ports.devices.push_back(adapter.name);
      }
      if (rate > 0 && adapter.cable->rate != rate) {
        findings_.note(fmt::format("{}: the ports of {} differ in rate; all are given the highest", host.place, name));
      }
      rate = std::max(rate, adapter.cable->rate);
    }
    host.facts.ports = {ports, host.place};
    host.facts.port_rate = {rate, rate > 0 ? host.place : ""};
    cabling.hosts.push_back(std::move(host));
  }

  void add_table(const IbTable& table) {
    if (!switches_.contains(table.device)) {
      throw InputError("{} is the table of switch 0x{}, which is not in {}; take both from one fabric", table.place,
                       table.device, fabric_.place);
    }
    if (const auto [first, is_new] = tables_.emplace(table.device, &table); !is_new) {
      if (first->second->ports != table.ports) {
        throw InputError("{} and {} are different tables of one switch; keep the newer", first->second->place,
                         table.place);
      }
      return;
    }
    for (const auto& [lid, number] : table.ports) {
      const auto target = fabric_.lids.find(lid);
      const auto nic = target == fabric_.lids.end() ? nics_.end() : nics_.find(target->second);
      const auto cable = fabric_.cables.find({table.device, number});
      if (nic == nics_.end() || cable == fabric_.cables.end()) {
        continue;
      }
      if (const auto way = ways_.find(cable->first); way != ways_.end()) {
        cabling.forwards.push_back({way->second.first, way->second.second, nic->second.first, nic->second.second});
      } else if (cable->second.far_end != nic->first) {
        throw InputError("{} sends LID {} out of port {}, where {} has another host; take both at the same time",
                         table.place, lid, number, cable->second.place);
      }
    }
  }
};

} // namespace

Cabling infiniband_cabling(const IbFabric& fabric, Findings& findings) {
  return Builder(fabric, findings).cabling;
}

} // namespace fabricast::importing
