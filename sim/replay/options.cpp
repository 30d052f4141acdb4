#include "sim/replay/options.hpp"

#include "sim/replay.hpp"

namespace fabricast {
namespace {

const Parameter library_option{"library",
                               "Whose protocols and collective algorithms; nccl on GPUs and openmpi on CPUs",
                               "",
                               {},
                               0,
                               0,
                               {"openmpi", "mpich", "nccl"}};

} // namespace

const Parameter algorithm_option{"algorithm", "Forces a collective algorithm, such as pairwise or ring"};
const Parameter solver_option{
    "solver", "Our network model, or SimGrid's own as the exact reference", "fast", {}, 0, 0, {"fast", "simgrid"}};
const Parameter tolerance_option{
    "tolerance", "Part of a message that the fast solver may carry at an outdated rate; 0 solves at every event",
    "1%",        Dimension::fraction,
    0,           1};

const Parameter& seed_parameter() {
  static const Parameter seed{"seed", "Seeds noise and random placement", "1", Dimension::count, 0, 1e15};
  return seed;
}

const Parameters& replay_parameters() {
  static const Parameters parameters = {&library_option, &algorithm_option, &solver_option, &tolerance_option,
                                        &seed_parameter()};
  return parameters;
}

std::string library_name(const Options& options, Device device) {
  const std::optional<std::size_t> chosen = options.choice_index(library_option);
  if (chosen) {
    return library_option.choices[*chosen];
  }
  return device == Device::gpu ? "nccl" : "openmpi";
}

} // namespace fabricast
