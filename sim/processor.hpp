#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "sim/cause.hpp"
#include "sim/units.hpp"

namespace fabricast {

enum class Precision : std::uint8_t { fp64, fp32, fp16 };

enum class KernelKind : std::uint8_t {
  gemm,   // matrix products and triangular solves, on matrix units where there are any
  fft,    // batches of transforms
  stream, // everything else, on vector units
};

/// A piece of local work.
struct Kernel {
  KernelKind kind = KernelKind::stream;
  Precision precision = Precision::fp64;
  double flops = 0;
  double memory_bytes = 0;    // read plus written
  double shortest_side = 0;   // of a gemm: the least of m, n and k
  std::int32_t launches = 1;  // if it stands for a chain of small kernels
  bool on_host = false;       // a GPU rank gives it to its CPU cores
  double footprint_bytes = 0; // of all the arrays that the program keeps going over; 0 if none stays in cache
};

/// One rank's share of a CPU or a GPU. The defaults add nothing to flops over speed.
struct Processor {
  std::array<FlopsPerSecond, 3> vector_peak{}; // by Precision
  std::array<FlopsPerSecond, 3> matrix_peak{}; // by Precision; what the device would really use for it
  BytesPerSecond memory_bandwidth = unlimited; // sustained
  double gemm_efficiency = 1;                  // of the matrix peak, on large matrices
  double gemm_half_side = 0;                   // the shortest side at which a gemm reaches half of that
  BytesPerSecond tile_bandwidth = unlimited;   // at which a gemm loads and stores its tiles, with arithmetic paused
  double fft_efficiency = 1;                   // of the vector peak, on data in cache, counting 5 n log2 n
  double packing_efficiency = 1;               // of the memory bandwidth, where data changes its order
  Seconds launch = 0;                          // of each kernel
  double memory_bytes = unlimited;             // that the rank may fill
  double cache_bytes = 0;                      // its share of the last levels
  BytesPerSecond cache_bandwidth = unlimited;  // of traffic that ends there
  std::shared_ptr<const Processor> host;       // of a GPU rank: its share of the node's cores and memory

  /// The roofline: the slower of the cores' work and memory traffic.
  Seconds time_of(const Kernel& kernel) const {
    if (kernel.on_host && host) {
      return host->time_of(kernel);
    }
    return kernel.launches * launch + std::max(busy_time(kernel), traffic_time(kernel));
  }

  Seconds time_of(Kernel kernel, Cause cause) const {
    kernel.memory_bytes /= cause == Cause::packing ? packing_efficiency : 1;
    return time_of(kernel);
  }

private:
  /// The cache serves the share of the footprint that it can hold.
  Seconds traffic_time(const Kernel& kernel) const {
    const double cached = kernel.footprint_bytes > 0 ? std::min(1.0, cache_bytes / kernel.footprint_bytes) : 0;
    return kernel.memory_bytes * (1 - cached) / memory_bandwidth + kernel.memory_bytes * cached / cache_bandwidth;
  }

  Seconds busy_time(const Kernel& kernel) const {
    const auto precision = static_cast<std::size_t>(kernel.precision);
    if (kernel.kind != KernelKind::gemm) {
      return kernel.flops / (vector_peak[precision] * (kernel.kind == KernelKind::fft ? fft_efficiency : 1));
    }
    const double side = std::max(kernel.shortest_side, 1.0);
    const FlopsPerSecond rate = matrix_peak[precision] * gemm_efficiency * side / (side + gemm_half_side);
    return kernel.flops / rate + kernel.memory_bytes / tile_bandwidth;
  }
};

} // namespace fabricast
