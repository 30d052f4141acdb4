#include "tools/seeds.hpp"

#include <algorithm>
#include <cmath>

#include "tools/loop.hpp"

namespace fabricast {

const Parameter& seeds_parameter() {
  static const Parameter seeds{
      "seeds", "Also gives the mean and range of the time over this many seeds, from --seed on",
      "1",     Dimension::count,
      1,       10'000};
  return seeds;
}

Options with_later_seed(Options options, std::int64_t offset) {
  const Parameter& seed = seed_parameter();
  const double next = options.number(seed).value_or(0) + offset;
  options.values[seed.name] = format_quantity(std::fmod(next, seed.most + 1), Dimension::count);
  return options;
}

Result over_seeds(const Job& job, const ReplayObservers& observers, const Prediction& predict_one) {
  const std::int64_t count = *job.options.integer(seeds_parameter());
  Result result = predict_one(job, for_part(observers, 0, 1, count));
  SeedSpread& spread = result.over_seeds = {count, result.time_s, result.time_s, result.time_s};
  for (std::int64_t offset = 1; offset < count; ++offset) {
    const Job other{job.workload, with_later_seed(job.options, offset), job.settings};
    const Seconds time = predict_one(other, for_part(observers, offset, 1, count)).time_s;
    spread.mean_s += (time - spread.mean_s) / (offset + 1);
    spread.least_s = std::min(spread.least_s, time);
    spread.most_s = std::max(spread.most_s, time);
  }
  return result;
}

} // namespace fabricast
