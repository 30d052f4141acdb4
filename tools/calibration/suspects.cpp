#include "tools/calibration/suspects.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "platforms/machine.hpp"
#include "tools/format/text.hpp"

namespace fabricast::calibration {
namespace {

constexpr std::size_t most_single_links = 8;

constexpr const char* gpu_slot_test =
    "under load, `nvidia-smi --query-gpu=index,pcie.link.width.current,pcie.link.gen.current --format=csv`";
constexpr const char* slot_test =
    "`lspci -vv | grep -E 'LnkCap:|LnkSta:'` as root, or compare current_link_width and "
    "current_link_speed with their max_ files in /sys/bus/pci/devices/*/";
constexpr const char* port_test =
    "`ibstat` or `opainfo` on each node for the port's rate and width, then `ib_write_bw` "
    "between other pairs of nodes";
constexpr const char* nvlink_test = "`nvidia-smi nvlink --status`, and `nvidia-smi topo -m` for the number of links";

/// By Cause.
const std::array<Suspect, cause_names.size()>& usual_suspects() {
  static const std::array<Suspect, cause_names.size()> suspects = {{
      {"slow arithmetic: a power cap, a low clock or an untuned library", "",
       "one large matrix product on each CPU or GPU, while `turbostat` or `nvidia-smi -q -d PERFORMANCE` runs"},
      {"slow memory: empty channels, or ranks far from their data", "",
       "STREAM on all cores, and `numactl --hardware`"},
      {"a high CPU cost for each message: a slow transport or unbound ranks", "",
       "`osu_mbw_mr` with one pair, ranks bound to cores, and UCX_LOG_LEVEL=info or NCCL_DEBUG=INFO"},
      {"high latency: TCP in place of RDMA, power saving, or more switches on the way", "",
       "`ib_send_lat` between the same nodes: if that is quick, the library is at fault"},
      {"ranks that start far apart", "", "`osu_barrier` on the same nodes"},
      {"slow copies between ranks of a node: no single-copy transport, or slow memory", "",
       "`osu_bw` inside a socket beside STREAM, and `ucx_info -d` for cma, knem or xpmem"},
      {"a slow path between the sockets", "", "the same run within one socket"},
      {"a slow PCIe path: a narrow link, or ACS or the IOMMU sending peer traffic through the CPU", "",
       fmt::format("nvbandwidth on each GPU; {}; `lspci -vv | grep ACSCtl`", gpu_slot_test)},
      {"slow NVLinks", "", nvlink_test},
      {"network ports that carry less than their rate: fewer in use than there are, or a slow transport", "",
       "`ib_write_bw` on each port alone, then on all at once"},
      {"busy or damaged links between the switches", "",
       "the same run under one leaf switch, and `iblinkinfo` for links that are down or narrow"},
  }};
  return suspects;
}

void add_slot_faults(const NodeClass& node, const std::string& section, double share, std::vector<Suspect>& faults) {
  const char* owner = section == "gpu" ? "GPUs'" : "NICs'";
  const char* test = section == "gpu" ? gpu_slot_test : slot_test;
  const int lanes = node.values.integer(section + ".pcie-lanes");
  const long left = std::max(1L, std::lround(lanes * share));
  faults.push_back({fmt::format("the {} PCIe links run at x{}, not x{}", owner, left, lanes),
                    fmt::format("{}.pcie-lanes={}", section, left), test});
  const double of_cpu = node.values.number("cpu.pcie-generation");
  const double generation = std::min(of_cpu, node.values.number_or(section + ".pcie-generation", of_cpu));
  if (const double older = generation + std::round(std::log2(share)); older >= 1) {
    faults.push_back({fmt::format("the {} PCIe links run at generation {}, not {}", owner, older, generation),
                      fmt::format("{}.pcie-generation={}", section, older), test});
  }
}

void add_class_faults(const NodeClass& node, const std::vector<const Comparison*>& slow, double share,
                      std::vector<Suspect>& faults) {
  const bool on_gpus = std::ranges::any_of(slow, [](const Comparison* row) { return row->simulated.device == "gpu"; });
  const bool on_network = std::ranges::any_of(slow, [](const Comparison* row) { return row->simulated.nodes > 1; });
  if (on_gpus) {
    add_slot_faults(node, "gpu", share, faults);
  }
  if (on_network) {
    add_slot_faults(node, "nic", share, faults);
    const double rate = node.values.number("nic.bandwidth");
    faults.push_back({fmt::format("the network ports run at {:.4g} Gb/s, not {:.4g}", rate * share / gigabit_per_s,
                                  rate / gigabit_per_s),
                      fmt::format("nic.bandwidth={:.4g}Gb/s", rate * share / gigabit_per_s), port_test});
  }
  if (const long ports = std::max(1L, std::lround(node.nics * share)); on_network && ports < node.nics) {
    faults.push_back({fmt::format("the job uses {} of a node's {} network ports", ports, node.nics),
                      fmt::format("nic.count={}", ports),
                      "`ibstat` for ports that are down, and NCCL_DEBUG=INFO or UCX_LOG_LEVEL=info for those in use"});
  }
  const std::string family = slow.front()->simulated.family();
  if (on_gpus && on_network) {
    const std::string reads = percent(node.values.number("nic.gpudirect-efficiency") * share);
    faults.push_back(
        {fmt::format("the NICs read GPU memory at {} of their rate, as when ACS or the IOMMU is on", reads),
         "nic.gpudirect-efficiency=" + reads,
         "`ib_write_bw` with and without --use_cuda, and `lspci -vv | grep ACSCtl`"});
    faults.push_back({"GPUDirect RDMA is off, so messages pass through host memory", family + ".gpudirect-limit=none",
                      "`lsmod | grep peermem`, and `ib_write_bw` with and without --use_cuda"});
  }
  if (on_gpus) {
    faults.push_back({"peer access is off, so GPUs exchange through host memory", family + ".peer-limit=none",
                      "`nvidia-smi topo -p2p r`"});
  }
  if (const int links = on_gpus ? node.values.integer("gpu.nvlinks") : 0; links * share >= 1) {
    faults.push_back({fmt::format("each GPU has {:.0f} of its {} NVLinks", links * share, links),
                      fmt::format("gpu.nvlinks={:.0f}", links * share), nvlink_test});
  }
}

Suspect single_link_fault(const std::string& link, Cause kind, double share) {
  Suspect suspect{fmt::format("the link {} carries {} of its rate", link, percent(share)),
                  fmt::format("fault.slow-links={}:{}%", link, 100 * share),
                  usual_suspects().at(static_cast<std::size_t>(kind)).test};
  if (kind == Cause::pcie) {
    suspect.fault += fmt::format(", as a PCIe link at {} of its width would", percent(share));
    suspect.test = link.find(".gpu") != std::string::npos ? gpu_slot_test : slot_test;
  } else if (kind == Cause::nic) {
    suspect.test = port_test;
  }
  return suspect;
}

void add_single_faults(const std::vector<const Comparison*>& slow, double share, std::vector<Suspect>& faults) {
  std::map<std::pair<std::string, Cause>, int> uses;
  for (const Comparison* row : slow) {
    for (const std::string& link : row->simulated.limiting_links) {
      if (row->simulated.bottleneck() != Cause::memory) { // no one channel of it fails alone
        ++uses[{link, row->simulated.bottleneck()}];
      }
    }
  }
  std::vector<std::pair<std::pair<std::string, Cause>, int>> ranked(uses.begin(), uses.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  ranked.resize(std::min(ranked.size(), most_single_links));
  for (const auto& [link, count] : ranked) {
    faults.push_back(single_link_fault(link.first, link.second, share));
  }
}

} // namespace

std::vector<Suspect> link_faults(const Description& machine, const std::vector<const Comparison*>& slow, double share) {
  const Machine whole(machine);
  std::vector<Suspect> faults;
  add_class_faults(whole.classes[whole.find_class(slow.front()->simulated.classes.front())], slow, share, faults);
  add_single_faults(slow, share, faults);
  return faults;
}

Suspect usual_suspect(const Simulated& slow) {
  Suspect suspect = usual_suspects().at(static_cast<std::size_t>(slow.bottleneck()));
  if (slow.bottleneck() == Cause::nic && slow.device == "gpu") {
    suspect = {
        "a slow path between the network and GPU memory: ports that are idle or far from their GPUs, or ACS or the "
        "IOMMU",
        "", "`ib_write_bw` with and without --use_cuda, on each port alone and then on all at once"};
  }
  if (!slow.limiting_links.empty()) {
    suspect.fault += "; the busiest link is " + slow.limiting_links.front();
  }
  return suspect;
}

} // namespace fabricast::calibration
