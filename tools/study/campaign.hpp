#pragma once

#include "tools/study/request.hpp"
#include "tools/study/slurm.hpp"
#include "tools/study/sweep.hpp"

namespace fabricast::study {

/// Where a study runs, and where its rows go.
struct Campaign {
  std::string output;      // a .json file, or else CSV; empty for none
  bool overwrites = false; // even results from other inputs
  std::string shard;       // "I/N": only every Nth point, from the Ith
  std::optional<SlurmOptions> slurm;
};

/// Runs a study, keeping each finished point in a journal, so that the same call resumes it. Throws InputError.
Sweep run_campaign(const StudyRequest& request, const Campaign& campaign, const Progress& progress = no_progress);

/// Joins the outputs of a study's shards into what the whole study would have given. Throws InputError.
Sweep merge_shards(const std::vector<std::string>& shards, const Campaign& campaign,
                   const Progress& progress = no_progress);

} // namespace fabricast::study
