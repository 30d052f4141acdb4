#pragma once

#include "tools/series.hpp"

namespace fabricast {

/// The single runs that a series stands for.
struct SeriesJobs {
  std::vector<Case> cases;
  std::vector<Job> jobs; // one for each
};

/// Refuses an item of a list of numbers that can only be part of one, as the "024" of "1,024".
void check_list_item(const std::string& item, const std::string& list);

/// Whether the job's runs are those of an HPL.dat.
bool reads_input(const Job& job);

/// Of a job for which `is_series` holds. Throws InputError.
SeriesJobs jobs_of_series(const Job& job);

} // namespace fabricast
