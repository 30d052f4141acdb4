#include "sim/library/parameters.hpp"

namespace fabricast {
namespace {

std::vector<Parameter> declare() {
  const std::vector<Parameter> each_family = {
      {"send-overhead", "CPU time to start a send", "", Dimension::time, 0, 1},
      {"receive-overhead", "CPU time to complete a receive", "", Dimension::time, 0, 1},
      {"call-overhead", "Time to enter a collective", "", Dimension::time, 0, 1},
      {"gpu-latency", "Added latency of a message in GPU memory", "", Dimension::time, 0, 1},
      {"staging-latency", "Added latency of each stop in host memory", "", Dimension::time, 0, 1},
      {"eager-limit", "Largest message sent between nodes without waiting for its receive", "", Dimension::size},
      {"local-eager-limit", "The same inside a node", "", Dimension::size},
      {"eager-copy-rate", "Rate at which a core copies an eager message to or from the library's buffers", "",
       Dimension::bandwidth, 1},
      {"handshake-latencies", "Path latencies spent before a larger message starts", "", Dimension::number, 0, 10},
      {"peer-limit",
       "Farthest path over which GPUs exchange directly; beyond it, through host memory",
       "",
       {},
       0,
       0,
       {"none", "NVL", "PIX", "PXB", "PHB", "NODE", "SYS"}},
      {"gpudirect-limit",
       "Farthest NIC that reads GPU memory directly; beyond it, through host memory",
       "",
       {},
       0,
       0,
       {"none", "NVL", "PIX", "PXB", "PHB", "NODE", "SYS"}},
  };
  std::vector<Parameter> all;
  for (const char* family : {"mpi.", "nccl."}) {
    for (Parameter parameter : each_family) {
      parameter.name.insert(0, family);
      all.push_back(parameter);
    }
  }
  return all;
}

} // namespace

const Parameters& library_parameters() {
  static const std::vector<Parameter> declared = declare();
  static const Parameters parameters = [] {
    Parameters pointers;
    for (const Parameter& parameter : declared) {
      pointers.push_back(&parameter);
    }
    return pointers;
  }();
  return parameters;
}

} // namespace fabricast
