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

const Parameter tolerance_option{
    "tolerance",
    "Part of a message that the fast solver may misplace before it solves a link again; 0 solves at every event. "
    "By default it grows with the job, from 0.1% at 64 ranks to 20% at 900 and beyond, but stays within 1% "
    "while that costs little",
    "",
    Dimension::fraction,
    0,
    1};

enum class Solver { fast, simgrid };

} // namespace

const Parameter algorithm_option{"algorithm", "Forces a collective algorithm, such as pairwise or ring"};
const Parameter solver_option{
    "solver", "Our network model, or SimGrid's own as the exact reference", "fast", {}, 0, 0, {"fast", "simgrid"}};

std::unique_ptr<Network> make_network(const Options& options, std::span<const Link> links, Rank ranks) {
  if (options.choice<Solver>(solver_option) != Solver::fast) {
    return make_reference_network(links);
  }
  const std::optional<double> given = options.number(tolerance_option);
  return make_fast_network(links, given ? Tolerance(*given) : Tolerance::for_job(ranks));
}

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
