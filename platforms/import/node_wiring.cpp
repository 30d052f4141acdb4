#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "platforms/import/values.hpp"

namespace fabricast::importing {
namespace {

// The steps of a device's path.
constexpr std::size_t domain_step = 0;
constexpr std::size_t bridge_step = 1;
constexpr std::size_t top_switch_step = 2;

struct Leaf {
  std::string word;
  const PlacedDevice* device = nullptr;
};
using Leaves = std::vector<Leaf>;

/// By the way that each takes at `step`, in the order of their first. One whose path has ended stands alone.
std::vector<Leaves> branches_at(const Leaves& leaves, std::size_t step) {
  std::vector<Leaves> branches;
  for (const Leaf& leaf : leaves) {
    const auto same = std::ranges::find_if(branches, [&](const Leaves& branch) {
      const std::vector<int>& path = branch.front().device->path;
      return step < path.size() && step < leaf.device->path.size() && path[step] == leaf.device->path[step];
    });
    (same == branches.end() ? branches.emplace_back() : *same).push_back(leaf);
  }
  return branches;
}

/// The devices that share a `step`, without the brackets that would change no path between two of them.
std::string branch_text(const Leaves& leaves, std::size_t step) {
  if (leaves.size() == 1) {
    const bool has_own_switch = step > top_switch_step && step < leaves.front().device->path.size();
    return has_own_switch ? "(" + leaves.front().word + ")" : leaves.front().word;
  }
  const std::vector<Leaves> branches = branches_at(leaves, step + 1);
  std::vector<std::string> texts;
  texts.reserve(branches.size());
  for (const Leaves& branch : branches) {
    texts.push_back(branch_text(branch, step + 1));
  }
  std::string inside = fmt::to_string(fmt::join(texts, " "));
  if (step == domain_step || branches.size() == 1) {
    return inside;
  }
  return step == bridge_step ? "[" + inside + "]" : "(" + inside + ")";
}

} // namespace

std::vector<const PlacedDevice*> nics_in_use(const NodeFacts& facts) {
  std::vector<const PlacedDevice*> all;
  for (const PlacedDevice& device : facts.layout.value.devices) {
    if (!device.is_gpu) {
      all.push_back(&device);
    }
  }
  std::vector<const PlacedDevice*> named;
  for (const std::string& name : facts.ports.value.devices) {
    if (const auto device = std::ranges::find(all, name, &PlacedDevice::name); device != all.end() && !name.empty()) {
      named.push_back(*device);
    }
  }
  if (!named.empty() && named.size() == facts.ports.value.devices.size()) {
    return named;
  }
  all.resize(std::min<std::size_t>(all.size(), facts.ports ? facts.ports.value.count : most_devices));
  return all;
}

std::string layout_text(const NodeFacts& facts, int sockets) {
  std::vector<Leaves> by_socket(sockets);
  const auto add = [&](const char* kind, int number, const PlacedDevice& device) {
    const int socket = std::clamp(static_cast<int>(std::ceil(device.position * sockets)) - 1, 0, sockets - 1);
    by_socket[socket].push_back({kind + std::to_string(number), &device});
  };
  int gpus = 0;
  int nics = 0;
  for (const PlacedDevice& device : facts.layout.value.devices) {
    if (device.is_gpu) {
      add("gpu", gpus++, device);
    }
  }
  for (const PlacedDevice* device : nics_in_use(facts)) {
    add("nic", nics++, *device);
  }
  std::string text;
  for (const Leaves& leaves : by_socket) {
    const std::vector<Leaves> domains = branches_at(leaves, domain_step);
    for (const Leaves& domain : domains) {
      text +=
          domains.size() > 1 ? "{" + branch_text(domain, domain_step) + "} " : branch_text(domain, domain_step) + " ";
    }
    text += "| ";
  }
  return text.substr(0, text.find_last_not_of("| ") + 1);
}

void describe_nvlinks(const Fact<Nvlinks>& nvlinks, int most_links, ValueWriter& out) {
  const std::vector<std::vector<int>>& between = nvlinks.value.between;
  const int gpus = static_cast<int>(between.size());
  std::set<int> widths;
  std::string list;
  for (int gpu = 0; gpu < gpus; ++gpu) {
    std::vector<std::string> pairs;
    for (int peer = gpu + 1; peer < gpus; ++peer) {
      widths.insert(between[gpu][peer]);
      if (between[gpu][peer] > 0) {
        pairs.push_back(fmt::format("gpu{} gpu{} x{}", gpu, peer, between[gpu][peer]));
      }
    }
    list += pairs.empty() ? "" : fmt::format("{}{}", list.empty() ? "" : "\n", fmt::join(pairs, "; "));
  }
  if (list.empty()) {
    out.learn("nvlink.wiring", "none", nvlinks.place);
  } else if (widths.size() > 1) {
    out.learn("nvlink.wiring", "listed", nvlinks.place);
    out.learn("nvlink.links", list, nvlinks.place);
  } else {
    // A matrix does not show a switch, but without one a GPU would need more links than it has.
    const int direct_links = *widths.begin() * (gpus - 1);
    const bool is_switched =
        nvlinks.value.is_switched || (gpus > 2 && *widths.begin() > 1 && direct_links > most_links);
    out.learn("nvlink.wiring", is_switched ? "switch" : "mesh", nvlinks.place);
    out.learn("gpu.nvlinks", std::to_string(is_switched ? *widths.begin() : direct_links), nvlinks.place);
  }
}

} // namespace fabricast::importing
