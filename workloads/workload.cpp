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

namespace {

std::vector<Workload>& registry() {
  static std::vector<Workload> all = [] {
    std::vector<Workload> found = {fft::workload(), linpack::hpl_ai_workload(), linpack::hpl_workload()};
    for (const std::vector<Workload>& more :
         {micro::point_to_point_workloads(), micro::collective_workloads(), micro::local_workloads()}) {
      found.insert(found.end(), more.begin(), more.end());
    }
    return found;
  }();
  return all;
}

} // namespace

const std::vector<Workload>& workloads() {
  return registry();
}

void add_workload(Workload workload) {
  for (const Workload& other : workloads()) {
    if (same_name(other.name, workload.name)) {
      throw InputError("there is a workload named '{}' already; choose another name", other.name);
    }
  }
  registry().push_back(std::move(workload));
}

const Workload& find_workload(std::string_view name) {
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) {
    names.push_back(workload.name);
  }
  return workloads()[find_name("workload", name, names)];
}

} // namespace fabricast
