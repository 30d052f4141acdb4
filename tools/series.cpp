#include "tools/series.hpp"

#include "tools/format/json.hpp"
#include "tools/loop.hpp"
#include "tools/run.hpp"
#include "tools/series_jobs.hpp"
#include "tools/worker.hpp"

namespace fabricast {
namespace {

/// Runs that differ only in what the model leaves out are simulated once.
std::vector<Result> predict_all(const std::vector<Job>& jobs, const Platform& platform,
                                const ReplayObservers& observers) {
  std::vector<Result> results;
  std::map<std::map<std::string, std::string>, std::size_t> first_with;
  for (const Job& job : jobs) {
    const std::size_t index = results.size();
    const std::size_t first = first_with.try_emplace(job.options.values, index).first->second;
    results.push_back(first < index ? results[first]
                                    : predict(job, platform, for_part(observers, index, 1, jobs.size())));
  }
  return results;
}

} // namespace

Series run_series(const Job& job, const ReplayObservers& observers) {
  const SeriesJobs runs = jobs_of_series(job);
  return {runs.cases, results_from_json(in_worker([&] {
            return as_json(Series{runs.cases, predict_all(runs.jobs, *open_platform(job), observers)});
          }))};
}

} // namespace fabricast
