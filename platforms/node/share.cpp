#include "platforms/node/share.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace fabricast {
namespace {

Processor cpu_share(const NodeClass& node, const Sharing& sharing) {
  const Values& values = node.values;
  const double cycles_per_second = sharing.threads * values.number("cpu.clock");
  const FlopsPerSecond fp64 = cycles_per_second * values.number("cpu.flops-per-cycle");
  const FlopsPerSecond fp16 = cycles_per_second * values.number_or("cpu.fp16-flops-per-cycle", 0);
  // A rank whose threads span sockets draws on the memory of each.
  const double sockets = std::max(1.0 / sharing.on_memory, sharing.threads / values.number("cpu.cores"));
  const BytesPerSecond of_cores = sharing.threads * values.number("cpu.core-bandwidth");
  return {.vector_peak = {fp64, 2 * fp64, 2 * fp64},
          .matrix_peak = {fp64, 2 * fp64, std::max(fp16, 2 * fp64)},
          .memory_bandwidth = std::min(sockets * node.memory_rate(Device::cpu), of_cores),
          .gemm_efficiency = values.number("cpu.gemm-efficiency"),
          .gemm_half_side = values.number("cpu.gemm-half-side"),
          .fft_efficiency = values.number("cpu.fft-efficiency"),
          .memory_bytes = values.number("node.memory") / sharing.on_node,
          .cache_bytes = sockets * values.number("cpu.cores") * values.number("cpu.cache-per-core"),
          .cache_bandwidth = of_cores};
}

/// Codes that use the host beside a GPU spread over its cores, unless the job sets more than one thread.
Sharing host_sharing(const NodeClass& node, const Sharing& sharing) {
  return {.on_memory = (sharing.on_node + node.sockets - 1) / node.sockets,
          .on_node = sharing.on_node,
          .threads = sharing.threads > 1 ? sharing.threads : std::max(1, node.cores / sharing.on_node)};
}

Processor gpu_share(const NodeClass& node, int ranks) {
  const Values& values = node.values;
  const FlopsPerSecond fp64 = values.number("gpu.fp64");
  const FlopsPerSecond fp32 = values.number("gpu.fp32");
  return {.vector_peak = {fp64 / ranks, fp32 / ranks, fp32 / ranks},
          .matrix_peak = {values.number_or("gpu.fp64-tensor", fp64) / ranks, fp32 / ranks,
                          values.number_or("gpu.fp16-tensor", fp32) * values.number("gpu.fp16-sustained") / ranks},
          .memory_bandwidth = node.memory_rate(Device::gpu) / ranks,
          .gemm_efficiency = values.number("gpu.gemm-efficiency"),
          .gemm_half_side = values.number("gpu.gemm-half-side"),
          .tile_bandwidth = values.number_or("gpu.gemm-tile-bandwidth", values.number("gpu.memory-bandwidth")) / ranks,
          .fft_efficiency = values.number("gpu.fft-efficiency"),
          .packing_efficiency = values.number("gpu.packing-efficiency"),
          .launch = values.number("gpu.launch"),
          .memory_bytes = values.number("gpu.memory") / ranks};
}

Processor at_speed(Processor share, double speed) {
  for (std::size_t precision = 0; precision < share.vector_peak.size(); ++precision) {
    share.vector_peak[precision] *= speed;
    share.matrix_peak[precision] *= speed;
  }
  share.memory_bandwidth *= speed;
  share.cache_bandwidth *= speed;
  share.tile_bandwidth *= speed;
  share.launch /= speed;
  return share;
}

} // namespace

Processor processor_share(const NodeClass& node, Device device, const Sharing& sharing, double speed) {
  if (device == Device::cpu) {
    return at_speed(cpu_share(node, sharing), speed);
  }
  Processor share = at_speed(gpu_share(node, sharing.on_memory), speed);
  share.host = std::make_shared<Processor>(at_speed(cpu_share(node, host_sharing(node, sharing)), speed));
  return share;
}

std::vector<double> typical_deviations(std::size_t count, std::uint64_t seed) {
  std::vector<double> deviations(count);
  for (std::size_t place = 0; place < count; ++place) {
    // Blom's plotting position, through Tukey's approximation of the normal quantile.
    const double below = (static_cast<double>(place) + 0.625) / (static_cast<double>(count) + 0.25);
    deviations[place] = 4.91 * (std::pow(below, 0.14) - std::pow(1 - below, 0.14));
  }
  std::ranges::shuffle(deviations, std::mt19937_64(seed));
  return deviations;
}

} // namespace fabricast
