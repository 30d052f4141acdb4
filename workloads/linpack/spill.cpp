#include "workloads/linpack/spill.hpp"

#include "workloads/linpack/schedule.hpp"

namespace fabricast::linpack {

Spill::Split Spill::split(double rows, double columns, bool host_is_free) const {
  const double spilled = rows > 0 ? std::max(0.0, columns - resident_elements / rows) : 0;
  const double on_host = host_is_free ? std::min(spilled, host_fraction * columns) : 0;
  return {on_host, spilled - on_host};
}

std::optional<Spill> spill_of(const Problem& problem, const Code& code, const Resources& resources) {
  const double rows = Deal{problem.n, problem.nb, problem.grid.a}.held(0);
  const double columns = Deal{problem.n, problem.nb, problem.grid.b}.held(0);
  const double resident = (resources.memory_bytes - buffer_bytes(problem, code)) / code.matrix_element_bytes;
  if (rows * columns <= resident || resources.processor == nullptr || !resources.processor->host) {
    return std::nullopt;
  }
  const Kernel update =
      product(rows, columns, problem.nb, Precision::fp64, code.matrix_element_bytes, code.panel_element_bytes);
  const Seconds on_gpu = resources.processor->time_of(update);
  return Spill{std::max(0.0, resident), on_gpu / (on_gpu + resources.processor->host->time_of(update))};
}

} // namespace fabricast::linpack
