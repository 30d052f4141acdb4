#pragma once

#include "sim/replay.hpp"
#include "tools/result.hpp"

namespace fabricast {

/// One of the runs that a command asks for.
struct Case {
  Options options;  // that it adds to the command's
  std::string code; // HPL's T/V, if it comes from an HPL.dat
};

/// The runs of an HPL.dat, or of a range or list of sizes.
struct Series {
  std::vector<Case> cases;
  std::vector<Result> results; // one for each
};

inline constexpr std::size_t most_cases = 10'000;

/// Whether the job asks for a series, even one of a single run.
bool is_series(const Job& job);

/// Predicts all its runs in one worker process. Throws InputError.
Series run_series(const Job& job, const ReplayObservers& observers = {});

} // namespace fabricast
