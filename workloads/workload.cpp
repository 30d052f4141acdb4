#include "workloads/workload.hpp"

#include "sim/errors.hpp"
#include "workloads/fft/fft.hpp"
#include "workloads/linpack/hpl_ai.hpp"
#include "workloads/microbenchmarks.hpp"

namespace fabricast {

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all = {
      fft::workload(),
      linpack::hpl_ai_workload(),
      pingpong_workload(),
      collective_workload(CollectiveKind::alltoall),
      collective_workload(CollectiveKind::allreduce),
      collective_workload(CollectiveKind::bcast),
      collective_workload(CollectiveKind::allgather),
      collective_workload(CollectiveKind::reduce),
      collective_workload(CollectiveKind::barrier),
  };
  return all;
}

const Workload& find_workload(std::string_view name) {
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) {
    names.push_back(workload.name);
  }
  return workloads()[find_name("workload", name, names)];
}

} // namespace fabricast
