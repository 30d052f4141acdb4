#pragma once

#include <array>
#include <cstdint>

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
  double memory_bytes = 0;  // read plus written
  double shortest_side = 0; // of a gemm: the least of m, n and k
};

/// One rank's share of a CPU or a GPU. The defaults add nothing to flops over speed.
struct Processor {
  std::array<FlopsPerSecond, 3> vector_peak{}; // by Precision
  std::array<FlopsPerSecond, 3> matrix_peak{}; // by Precision; what the device would really use for it
  BytesPerSecond memory_bandwidth = unlimited; // sustained
  double gemm_efficiency = 1;                  // of the matrix peak, on large matrices
  double gemm_half_side = 0;                   // the shortest side at which a gemm reaches half of that
  double fft_efficiency = 1;                   // of the vector peak, on data in cache, counting 5 n log2 n
  Seconds launch = 0;                          // of each kernel
  double memory_bytes = unlimited;             // that the rank may fill

  /// The roofline: the slower of arithmetic and memory traffic.
  Seconds time_of(const Kernel& kernel) const {
    const auto precision = static_cast<std::size_t>(kernel.precision);
    FlopsPerSecond rate = vector_peak[precision];
    if (kernel.kind == KernelKind::gemm) {
      const double side = kernel.shortest_side > 1 ? kernel.shortest_side : 1;
      rate = matrix_peak[precision] * gemm_efficiency * side / (side + gemm_half_side);
    } else if (kernel.kind == KernelKind::fft) {
      rate *= fft_efficiency;
    }
    const Seconds arithmetic = kernel.flops / rate;
    const Seconds traffic = kernel.memory_bytes / memory_bandwidth;
    return launch + (arithmetic > traffic ? arithmetic : traffic);
  }
};

} // namespace fabricast
