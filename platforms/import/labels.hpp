#pragma once

#include "platforms/import/text.hpp"

namespace fabricast::importing {

/// Without the rank that `srun --label`, `mpirun --tag-output` or `mpiexec -prepend-rank` put in front of it.
std::string_view without_rank(std::string_view line);

/// What one task or host printed.
struct LabelledOutput {
  std::string label, text;
  bool is_of_host = false;
};

/// Sorts out the lines that a launcher, pdsh or clush labelled, and may have interleaved. Those without a label come
/// first. Nothing if most lines have none.
std::vector<LabelledOutput> labelled_outputs(const Document& document);

} // namespace fabricast::importing
