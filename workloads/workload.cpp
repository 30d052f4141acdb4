#include "workloads/workload.hpp"

#include "sim/errors.hpp"
#include "workloads/fft/fft.hpp"
#include "workloads/linpack/hpl.hpp"
#include "workloads/linpack/hpl_ai.hpp"
#include "workloads/micro/microbenchmark.hpp"

namespace fabricast {

Parameter one_of(const std::string& name, const std::string& help, const std::vector<std::string>& choices) {
  return {.name = name, .help = help, .fallback = choices.front(), .choices = choices};
}

std::int64_t count_operations(const Program& program) {
  std::int64_t count = 0;
  for (Stream<Operation> all = program.operations(0, 0); all.next() != nullptr;) {
    ++count;
  }
  return count;
}

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all = [] {
    std::vector<Workload> found = {fft::workload(), linpack::hpl_ai_workload(), linpack::hpl_workload()};
    for (const std::vector<Workload>& more : {micro::point_to_point_workloads(), micro::collective_workloads()}) {
      found.insert(found.end(), more.begin(), more.end());
    }
    return found;
  }();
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
