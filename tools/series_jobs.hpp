#pragma once

#include "tools/series.hpp"

namespace fabricast {

/// The single runs that a series stands for.
struct SeriesJobs {
  std::vector<Case> cases;
  std::vector<Job> jobs; // one for each
};

/// Whether the job's runs are those of an HPL.dat.
bool reads_input(const Job& job);

/// Of a job for which `is_series` holds. Throws InputError.
SeriesJobs jobs_of_series(const Job& job);

} // namespace fabricast
