#pragma once

#include "workloads/workload.hpp"

namespace fabricast::fft {

/// A distributed 3D FFT, as cuDecomp and heFFTe run it.
Workload workload();

} // namespace fabricast::fft
