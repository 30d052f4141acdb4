#pragma once

#include "workloads/linpack/problem.hpp"
#include "workloads/linpack/schedule.hpp"

namespace fabricast::linpack {

/// How a code runs: LU over a schedule, then the solve.
struct Method {
  /// Its lane 0 must end after the rank's collectives have, so that their communicators are free for the solve.
  std::function<std::unique_ptr<Program>(const Schedule&)> factorise;
  std::function<Stream<Operation>(const Matrix&, Rank)> solve;
  double bytes_per_element = 0; // about what is sent for each element of a panel and each rank that gets it
};

/// The score of both benchmarks, then the time and the rate of LU alone.
const std::vector<Figure>& figures();

std::unique_ptr<Plan> make_plan(const Problem& problem, Method method, Options chosen);

} // namespace fabricast::linpack
