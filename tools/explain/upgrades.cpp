#include "tools/explain/upgrades.hpp"

#include <algorithm>

#include "platforms/machine_allocation.hpp"
#include "sim/errors.hpp"
#include "sim/library/library.hpp"
#include "sim/library/parameters.hpp"
#include "tools/study/doubts.hpp"

namespace fabricast::study {
namespace {

constexpr double least_share = 0.05; // for the upgrades that seldom matter

Inputs operator+(Inputs first, const Inputs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Input typed(const std::string& key, double value) {
  const Parameter& parameter = parameter_of(key);
  return {key, typed_quantity(parameter, std::clamp(value, parameter.least, parameter.most))};
}

/// Each upgrade makes one resource twice as good, or removes a taper.
class Surveyor {
public:
  /// Keeps what it needs, since the allocation does not outlive the run.
  explicit Surveyor(const MachineAllocation& allocation)
      : on_gpus_(allocation.device == Device::gpu),
        message_cost_bytes_(allocation.endpoint_of(0).message_cost_bytes),
        mpi_(Library("openmpi", allocation).protocol),
        nccl_(on_gpus_ ? Library("nccl", allocation).protocol : Protocol()) {
    for (std::int32_t node = 0; node < allocation.nodes; ++node) {
      const NodeClass& used = allocation.machine().classes[allocation.node_ref(node).node_class];
      if (std::ranges::count(classes_, used.name, &NodeClass::name) == 0) {
        classes_.push_back(used);
      }
    }
  }

  std::vector<Upgrade> upgrades(const Result& result) {
    if (result.nodes > 1) {
      add_network(result);
    }
    add_node_links(result);
    add_delays(result);
    add_processors();
    return std::move(found_);
  }

private:
  bool on_gpus_;
  double message_cost_bytes_;
  Protocol mpi_, nccl_;
  std::vector<NodeClass> classes_;
  std::vector<Upgrade> found_;

  void add(const std::string& name, const std::string& description, const Inputs& changes, bool is_combined = false) {
    if (!changes.empty()) {
      found_.push_back({name, description, changes, is_combined});
    }
  }

  double most_of(const std::string& key) const {
    double most = 0;
    for (const NodeClass& node : classes_) {
      most = std::max(most, node.values.number_or(key, 0));
    }
    return most;
  }

  /// One setting for each key if the job's classes agree on it, else one for each class.
  Inputs scaled(const std::vector<std::string>& keys, double factor) const {
    Inputs changes;
    for (const std::string& key : keys) {
      const double most = most_of(key);
      const bool agree =
          std::ranges::all_of(classes_, [&](const NodeClass& node) { return node.values.number_or(key, 0) == most; });
      for (const NodeClass& node : std::span(classes_).first(agree ? 1 : classes_.size())) {
        if (const double value = node.values.number_or(key, 0); value > 0) {
          changes.push_back(typed(agree ? key : node.name + "." + key, value * factor));
        }
      }
    }
    return changes;
  }

  /// One generation after that of the newest device, and never one that would slow a PCIe switch.
  Inputs newer_pcie() const {
    const double of_cpu = most_of("cpu.pcie-generation");
    const auto of_device = [&](const std::string& key) {
      return most_of(key) > 0 ? std::min(of_cpu, most_of(key)) : of_cpu;
    };
    const double newest = std::max(of_device("nic.pcie-generation"), on_gpus_ ? of_device("gpu.pcie-generation") : 0);
    const double fixed = most_of("pcie.generation");
    return {typed("pcie.generation", fixed > 0 ? fixed + 1 : std::max(newest + 1, on_gpus_ ? of_cpu : 0))};
  }

  void add_network(const Result& result) {
    const Inputs faster = scaled({"nic.bandwidth"}, 2);
    add("nic", "NICs and cables twice as fast", faster);
    const double usual_bytes = static_cast<double>(result.bytes) / std::max<std::int64_t>(1, result.messages);
    if (message_cost_bytes_ > least_share * usual_bytes || most_of("nic.connection-miss") > 0) {
      add("message-rate", "NICs that send twice as many messages a second",
          scaled({"nic.message-rate"}, 2) + scaled({"nic.connection-miss"}, 0.5));
    }
    Inputs untapered;
    for (const char* key : {"fabric.taper", "fabric.pod-taper"}) {
      untapered = untapered + (most_of(key) > 1 ? Inputs{{key, "1"}} : Inputs());
    }
    add("taper", "a fabric without taper", untapered);
    const auto on_fabric = std::ranges::find(result.critical_path, "fabric", &TimeShare::name);
    if (on_fabric->time_s > 0 && !same_name(classes_.front().values.text("fabric.routing"), "adaptive")) {
      add("routing", "adaptive routing", {{"fabric.routing", "adaptive"}});
    }
    add("nic-and-pcie", "NICs twice as fast on the next PCIe generation", faster + newer_pcie(), true);
    add("nic-count", "twice as many NICs, each in its own slot", scaled({"nic.count"}, 2), true);
  }

  void add_node_links(const Result& result) {
    if (on_gpus_ || result.nodes > 1) {
      add("pcie", "the next PCIe generation", newer_pcie());
    }
    if (on_gpus_ && most_of("gpu.count") > 1 && most_of("gpu.nvlinks") > 0) {
      const bool has_nvlink = most_of("nvlink.wiring") > 0;
      add("nvlink", has_nvlink ? "NVLink twice as fast" : "NVLink among the GPUs",
          has_nvlink ? scaled({"gpu.nvlink-bandwidth"}, 2) : Inputs{{"nvlink.wiring", "switch"}});
    }
    if (std::ranges::find(result.critical_path, "socket", &TimeShare::name)->time_s > 0) {
      add("socket", "a link between the sockets twice as fast", scaled({"cpu.link-bandwidth"}, 2));
    }
  }

  Inputs lighter_library(const std::string& library) const {
    const std::string_view family = library == "nccl" ? "nccl" : "mpi";
    const Protocol& protocol = library == "nccl" ? nccl_ : mpi_;
    const auto key_of = [&](std::string_view name) { return fmt::format("{}.{}", family, name); };
    Inputs changes;
    for (const ProtocolField& field : protocol_fields()) {
      const bool is_delay = field.parameter.dimension == Dimension::time;
      if (is_delay && (field.family.empty() || field.family == family) && field.load(protocol) > 0) {
        changes.push_back(typed(key_of(field.parameter.name), field.load(protocol) / 2));
      }
    }
    if (protocol.eager_copy_rate != unlimited) {
      changes.push_back(typed(key_of("eager-copy-rate"), protocol.eager_copy_rate * 2));
    }
    return changes;
  }

  void add_delays(const Result& result) {
    std::vector<std::string> keys = {"cpu.link-latency", on_gpus_ ? "nvlink.latency" : "cpu.copy-latency"};
    if (on_gpus_ || result.nodes > 1) {
      keys.emplace_back("pcie.latency");
    }
    if (result.nodes > 1) {
      keys.insert(keys.end(), {"nic.latency", "fabric.hop-latency"});
    }
    // A path between nodes crosses several switches and two NICs, so those are named first unless another is far
    // larger.
    const auto weight = [&](const std::string& key) {
      return most_of(key) * (key == "fabric.hop-latency" || key == "nic.latency" ? 5 : 1);
    };
    std::ranges::stable_sort(keys, std::greater(), weight);
    add("latency", "half the latency on every link", scaled(keys, 0.5));
    add("overhead", "a library that spends half as long on each message", lighter_library(result.library));
    if (std::ranges::find(result.critical_path, "skew", &TimeShare::name)->time_s > least_share * result.time_s) {
      add("skew", "ranks that start twice as close together", {typed("noise.skew", result.skew_s / 2), {"skew", ""}});
    }
  }

  void add_processors() {
    const Inputs host_memory = scaled({"cpu.memory-bandwidth", "cpu.core-bandwidth", "cpu.copy-rate"}, 2);
    if (!on_gpus_) {
      add("memory", "memory twice as fast", host_memory);
      add("compute", "cores twice as fast", scaled({"cpu.clock"}, 2));
      return;
    }
    // Tiles move at the memory's rate unless they have one of their own, and are part of the arithmetic.
    const bool has_tile_rate = most_of("gpu.gemm-tile-bandwidth") > 0;
    add("memory", "GPU memory twice as fast", scaled({"gpu.memory-bandwidth"}, 2));
    add("compute", "GPUs that compute twice as fast",
        scaled({"gpu.fp64", "gpu.fp32", "gpu.fp64-tensor", "gpu.fp16-tensor"}, 2) +
            (has_tile_rate ? scaled({"gpu.gemm-tile-bandwidth"}, 2) : Inputs()));
    add("host", "host cores and memory twice as fast", scaled({"cpu.clock"}, 2) + host_memory);
  }
};

/// A SimGrid platform takes no settings, so these are named after its attributes.
std::vector<Upgrade> literal_upgrades() {
  return {{"bandwidth", "links twice as fast", {{"bandwidth", "x2"}}},
          {"latency", "half the latency on every link", {{"latency", "x0.5"}}},
          {"compute", "hosts twice as fast", {{"speed", "x2"}}}};
}

void upgrade_literal(const std::string& name, Allocation& allocation) {
  for (Link& link : allocation.links) {
    link.bandwidth *= name == "bandwidth" ? 2 : 1;
    link.flow_limit *= name == "bandwidth" ? 2 : 1;
    link.latency /= name == "latency" ? 2 : 1;
  }
  for (Processor& processor : allocation.processors) {
    for (std::size_t precision = 0; name == "compute" && precision < processor.vector_peak.size(); ++precision) {
      processor.vector_peak[precision] *= 2;
      processor.matrix_peak[precision] *= 2;
    }
  }
}

/// A trace may hold compute as measured times, which no processor changes.
Input halved_compute_scale(const Trial& trial) {
  const std::string name = "compute-scale";
  return typed(name, *trial.job.options.number(parameter_of(name)) / 2);
}

} // namespace

std::pair<Finding, std::vector<Upgrade>> survey(const Trial& trial) {
  std::optional<Surveyor> surveyor;
  Finding finding = attempt(trial, [&](Allocation& allocation) {
    if (const auto* machine = dynamic_cast<const MachineAllocation*>(&allocation)) {
      surveyor.emplace(*machine);
    }
  });
  std::vector<Upgrade> upgrades = surveyor ? surveyor->upgrades(*finding.result) : literal_upgrades();
  if (!trial.trace.empty() && !trial.job.options.values.contains("recorded-on")) {
    std::ranges::find(upgrades, "compute", &Upgrade::name)->changes.push_back(halved_compute_scale(trial));
  }
  return {std::move(finding), std::move(upgrades)};
}

Finding attempt_with(const Upgrade& upgrade, const Trial& trial, bool is_literal) {
  if (!is_literal) {
    return attempt(with_inputs(trial, upgrade.changes));
  }
  return attempt(with_inputs(trial, {upgrade.changes.begin() + 1, upgrade.changes.end()}),
                 [&](Allocation& allocation) { upgrade_literal(upgrade.name, allocation); });
}

Finding attempt_on_perfect_network(const Trial& trial, bool is_nccl) {
  // NCCL's steps take fixed times on any network. MPI's take none, once the allocation is literal.
  const Inputs as_mpi = is_nccl ? Inputs{{"library", "openmpi"}, {"algorithm", ""}} : Inputs();
  return attempt(with_inputs(trial, as_mpi), [](Allocation& allocation) {
    for (Link& link : allocation.links) {
      link = {.kind = link.kind};
    }
    for (Endpoint& endpoint : allocation.endpoints) {
      endpoint.message_cost_bytes = 0;
    }
    allocation.connection_cache.miss = 0;
    allocation.literal = true;
    std::erase_if(allocation.library_settings,
                  [](const auto& setting) { return !setting.first.ends_with("eager-limit"); });
  });
}

} // namespace fabricast::study
